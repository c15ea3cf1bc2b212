"""Whom an import replaces, what that loses, and how to get it back."""

from bot.demo import PARTY_STAT_LINES

BREE_STATS = "Thief 2, STR 9 INT 13 WIS 8 DEX 16 CON 11 CHA 12, HP 7, AC 5"


async def export_party(member):
    (export_file,) = (await member("sheet export", format="csv")).files
    return export_file


async def test_replace_matches_the_party_before_an_npc_of_the_same_name(gm, newcomer):
    await gm("sheet create", "Bree", stats="STR 18, HP 30, AC 2", npc=True)
    await newcomer("sheet create", "Bree", stats=BREE_STATS)
    export_file = await export_party(gm)
    await newcomer("hp", "-3")

    preview = await gm("sheet import", export_file)
    assert preview.assert_contains("Already here: Bree (Newcomer's)")
    assert (await gm.click_button(preview, "Replace")).assert_contains("Replaced: Bree")

    assert (await newcomer("sheet show")).assert_contains("7/7")
    assert (await gm("sheet show", "Bree")).assert_contains("STR 18", "30/30")


async def test_an_npcs_sheet_replaces_the_npc_and_not_the_party_member(gm, newcomer):
    await gm("sheet create", "Bree", stats="STR 18, HP 30, AC 2", npc=True)
    await newcomer("sheet create", "Bree", stats=BREE_STATS)
    (export_file,) = (await gm("sheet export", "Bree")).files

    assert (await gm("sheet import", export_file)).assert_contains("Bree (yours, an NPC)")


async def test_the_preview_asks_when_two_characters_match(server, gm):
    ann, bob = server.add_member("Ann"), server.add_member("Bob")
    await ann("sheet create", "Hob", stats="STR 9, HP 5, AC 9")
    await bob("sheet create", "Hob", stats="STR 16, HP 8, AC 4")
    export_file = await export_party(gm)
    for player in (ann, bob):
        await player("hp", "-2")

    preview = await gm("sheet import", export_file)
    for owner, hit_points in (("Ann", "5/5"), ("Bob", "8/8")):
        assert preview.button_labels == ["Cancel"]
        assert hit_points in preview.text.partition("Which character does this replace?")[2]
        await gm.select_option(preview, next(label for label in preview.menu_labels if label.startswith(owner)))
    assert preview.assert_contains("Hob (Ann's), Hob (Bob's)")
    assert (await gm.click_button(preview, "Replace")).assert_contains("Replaced: Hob, Hob")

    assert (await ann("sheet show")).assert_contains("STR 9", "5/5")
    assert (await bob("sheet show")).assert_contains("STR 16", "8/8") and "Hob 2" not in await gm("party show")


async def test_a_sheet_that_matches_two_can_be_saved_as_new(server, gm):
    for name in ("Ann", "Bob"):
        await server.add_member(name)("sheet create", "Hob", stats="STR 9, HP 5, AC 9")

    preview = await gm("sheet import", ("hob.csv", b"Name,HP,AC\nHob,25,2"))
    await gm.select_option(preview, "Nobody: it is a new character")

    assert (await gm.click_button(preview, "Save")).assert_contains("Saved: Hob")
    assert (await gm("party show")).text.count("5/5") == 2


async def test_the_preview_lists_what_is_lost_and_the_old_sheet_can_be_restored(gm, newcomer):
    await newcomer("sheet create", "Aldo", stats=f"{PARTY_STAT_LINES['Brynn']}, xp 2500, notes: owes the guild")
    await newcomer("gear", "+188 gp, +1 rope")
    original_text = (await newcomer("sheet show")).text

    preview = await gm("sheet import", ("party.csv", b"Name,HP,AC\nAldo,25,2"))
    losses = preview.text.partition("Aldo would lose:")[2]
    assert all(value in losses for value in ("Fighter", "STR 17", "2500", "188 gp", "Rope", "owes the guild")), losses
    assert (await gm.click_button(preview, "Replace")).assert_contains("/sheet restore")
    assert (await newcomer("sheet show")).assert_contains("25/25")

    assert (await newcomer("sheet restore", "Aldo")).assert_contains("earlier sheet back")
    assert (await newcomer("sheet show")).text == original_text
    await gm("sheet restore", "Aldo")
    assert (await newcomer("sheet show")).assert_contains("25/25")


async def test_only_the_three_latest_replaced_sheets_are_kept(brynn):
    for hit_points in range(20, 25):
        await brynn.click_button(
            await brynn("sheet import", ("brynn.csv", f"Name,HP,AC\nBrynn,{hit_points},2".encode())), "Replace"
        )

    assert await brynn.get_autocomplete_choices("sheet restore", "character") == ["Brynn"]
    assert "give its name" in (await brynn("sheet restore")).error_text
    for hit_points in (23, 22, 21, 24):
        await brynn("sheet restore", "Brynn")
        assert (await brynn("sheet show")).assert_contains(f"{hit_points}/{hit_points}")


async def replace_aldo(member):
    await member.click_button(await member("sheet import", ("aldo.csv", b"Name,HP,AC\nAldo,25,2")), "Replace")


async def test_a_replaced_sheet_follows_its_character(gm, newcomer):
    await gm("sheet create", "Aldo", stats=BREE_STATS)
    await replace_aldo(gm)
    await gm("sheet give", "Aldo", player=newcomer)
    await newcomer("sheet set", "name: Bob")

    assert "nothing to restore" in (await gm("sheet restore")).error_text
    await newcomer("sheet restore", "Bob")
    assert (await newcomer("sheet show")).assert_contains("Bob", "7/7")

    prompt = await newcomer("forget")
    assert prompt.assert_contains("1 character: Bob")
    await newcomer.click_button(prompt, "Delete my data")
    assert "nothing to restore" in (await gm("sheet restore", "Bob")).error_text


async def test_a_player_cannot_restore_the_sheet_that_an_npc_had(gm, newcomer):
    await newcomer("sheet create", "Aldo", stats=BREE_STATS)
    await gm("sheet set", "npc, notes: a doppelganger", character="Aldo")
    await replace_aldo(gm)
    await gm("sheet set", "no npc", character="Aldo")

    assert "nothing to restore" in (await newcomer("sheet restore", "Aldo")).error_text


async def test_an_imported_npc_never_replaces_a_players_character(gm, newcomer):
    await newcomer("sheet create", "Bree", stats=BREE_STATS)

    preview = await gm("sheet import", ("bree.csv", b"Name,HP,AC\nBree,30,2"), npc=True)

    assert preview.button_labels == ["Save", "Cancel"]
