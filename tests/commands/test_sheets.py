"""Test `/sheet`: creating, editing, selecting and deleting characters."""

from bot.services.characters import sheets

EXPECTED_SCORES = ("STR 17", "INT 8", "WIS 10", "DEX 7", "CON 15", "CHA 6")


async def test_stat_lines_as_people_type_them(newcomer):
    for number, (stat_line, *extra_expected) in enumerate(
        [
            ("STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6",),
            ("Str 17, Int 8, Wis 10, Dex 7, Con 15, Cha 6; AC 3/16, HP 18", "AC 3 [16]", "HP 18/18"),
            ("strength: 17 (+2) / dexterity: 7 (−1) / constitution: 15 / intelligence: 8 / wisdom: 10 / charisma: 6",),
            ("S17 I8 W10 D7 C15 Ch6",),
            ("**STR** 17 **INT** 8 **WIS** 10 **DEX** 7 **CON** 15 **CHA** 6",),
            ("17 STR, 8 INT, 10 WIS, 7 DEX, 15 CON, 6 CHA",),
            ("STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6, AC 5 [14], SV D12 W13 P14 B15 S16", "AC 5 [14]", "breath 15"),
            ("STR INT WIS DEX CON CHA\n17 8 10 7 15 6",),
        ]
    ):
        assert (await newcomer("sheet create", f"Olga {number}", stats=stat_line)).assert_contains(
            *EXPECTED_SCORES, *extra_expected
        )


async def test_a_doubtful_stat_line_changes_nothing(newcomer):
    for stat_line, expected_error in [
        ("17 8 10 7 15 6", "STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6"),
        ("STR 170 INT 8", "1 to 25"),
        ("STR 17 STR 9", "STR twice"),
        ("str 9, a fine hat", "a fine hat"),
        ("name: Helga, str 9", "one name"),
    ]:
        assert expected_error in (await newcomer("sheet create", "Olga", stats=stat_line)).error_text
    assert "no character" in (await newcomer("sheet list")).error_text


async def test_scores_are_rolled_in_order_and_logged(newcomer):
    card = await newcomer("sheet create", "Olga", faces=[face for face in range(1, 7) for _ in range(3)])
    assert card.assert_contains("STR 3", "INT 6", "WIS 9", "DEX 12", "CON 15", "CHA 18")
    assert "Olga" in await newcomer("log recent")


async def test_names_match_whatever_their_case_or_apostrophe(newcomer):
    for saved_name, input_text in [("O'Brien", "o’brien"), ("Ярослав", "ЯРОСЛАВ")]:
        await newcomer("sheet create", saved_name, stats="str 9")
        assert saved_name in await newcomer("check", "str", character=input_text)
        assert "already" in (await newcomer("sheet create", input_text)).error_text


async def test_two_players_may_use_one_name(gm, brynn, wat):
    await wat("sheet create", "Brynn", stats="str 4")
    assert "STR 4" in await wat("check", "str", character="Brynn")
    assert "More than one" in (await gm("check", "str", character="Brynn")).error_text
    first_choice, second_choice = await gm.get_autocomplete_choices("check", "character", "bry")
    assert "STR 17" in await gm("check", "str", character=first_choice)
    assert "STR 4" in await gm("check", "str", character=second_choice)


async def test_a_gm_means_the_namesake_in_this_party(server, gm, brynn, wat):
    await wat.with_channel(server.create_channel())("sheet create", "Brynn", stats="str 4")
    assert "STR 17" in await gm("check", "str", character="Brynn")


async def test_a_number_does_not_pick_a_character_of_another_name(gm, brynn):
    assert "No character" in (await gm("hp", "-4", character="Goblin #1")).error_text


async def test_set_shows_what_changed(wat):
    set_result = await wat("sheet set", "str 15, lore int skilled, remove sling")
    assert set_result.is_ephemeral and set_result.assert_contains("STR 15", "STR 9", "lore", "sling")
    sheet_card = await wat("sheet show")
    assert sheet_card.assert_contains("STR 15", "5 pips") and "sling" not in sheet_card
    assert "Nothing changed" in await wat("sheet set", "str 15")


async def test_a_new_name_must_be_free(brynn):
    await brynn("sheet create", "Dobbs", stats="str 9")
    assert "already" in (await brynn("sheet set", "name: brynn")).error_text
    await brynn("sheet set", "name: Dobbin")
    assert await brynn.get_autocomplete_choices("sheet show", "character") == ["Dobbin", "Brynn"]


async def test_the_edit_form_holds_the_whole_sheet(wat):
    modal_result = await wat("sheet edit")
    assert "Nothing changed" in await wat.submit_modal(modal_result, modal_result.modal_text)
    modal_result = await wat("sheet edit")
    remaining_lines = [line for line in modal_result.modal_text.splitlines() if "climb" not in line]
    await wat.submit_modal(modal_result, "\n".join([*remaining_lines, "notes: Owes the guild.\nFears geese."]))
    sheet_card = await wat("sheet show")
    assert sheet_card.assert_contains("stealth", "Owes the guild.", "Fears geese.")
    assert "skill climb" not in (await wat("sheet edit")).modal_text


async def test_a_refused_edit_keeps_its_text(wat):
    modal_result = await wat("sheet edit")
    invalid_text = modal_result.modal_text.replace("STR 9", "STR 90")
    error_result = await wat.submit_modal(modal_result, invalid_text)
    assert "1 to 25" in error_result.error_text
    reopened_modal = await wat.click_button(error_result, "Fix it")
    assert reopened_modal.modal_text == invalid_text
    assert "STR 10" in await wat.submit_modal(reopened_modal, invalid_text.replace("90", "10"))
    assert "already been dealt with" in (await wat.click_button(error_result, "Fix it")).error_text


async def test_the_later_of_two_edits_is_told_and_may_then_insist(gm, brynn):
    modal_result = await brynn("sheet edit")
    await gm("hp", "-4", character="Brynn")
    text = modal_result.modal_text.replace("STR 17", "STR 18")
    error_result = await brynn.submit_modal(modal_result, text)
    assert "HP 9/13" in error_result.error_text
    assert (await brynn("sheet show")).assert_contains("STR 17", "HP 9/13")
    await brynn.submit_modal(await brynn.click_button(error_result, "Fix it"), text.replace("13/13", "9/13"))
    assert (await brynn("sheet show")).assert_contains("STR 18", "HP 9/13")


async def test_an_open_form_cannot_change_a_sheet_that_was_given_away(gm, brynn, wat):
    modal_result = await brynn("sheet edit")
    await gm("sheet give", "Brynn", player=wat)
    assert "another player's" in (await brynn.submit_modal(modal_result, "str 3")).error_text


async def test_use_chooses_among_ones_own(gm, brynn):
    assert "/sheet use Brynn" in await brynn("sheet create", "Dobbs", stats="str 9")
    assert "Dobbs" in await brynn("check", "str")
    await brynn("sheet use", "brynn")
    assert "Brynn" in await brynn("check", "str")
    assert "playing" in (await brynn("sheet list")).text.splitlines()[0]
    assert "another member's" in (await gm("sheet use", "Brynn")).error_text
    assert await gm.get_autocomplete_choices("sheet use", "character") == []


async def test_a_gm_hands_a_character_over(gm, brynn, newcomer):
    await gm("sheet give", "Brynn", player=newcomer)
    assert "Brynn" in await newcomer("check", "str")
    assert "no character" in (await brynn("check", "str")).error_text
    await brynn("sheet create", "Brynn", stats="str 9")
    first_choice, _ = await gm.get_autocomplete_choices("sheet give", "character")
    assert "Rename" in (await gm("sheet give", first_choice, player=brynn)).error_text
    await gm("sheet create", "Lich", stats="str 9", npc=True)
    assert "no npc" in (await gm("sheet give", "Lich", player=brynn)).error_text
    await gm("sheet set", "no npc", character="Lich")
    assert "now has Lich, and still plays Brynn" in await gm("sheet give", "Lich", player=brynn)


async def test_a_pin_does_not_pass_to_the_next_owner(server, gm, brynn, wat):
    other_channel = server.create_channel()
    await brynn.with_channel(other_channel)("sheet use", "Brynn", here=True)
    await gm("sheet give", "Brynn", player=wat)
    await wat.with_channel(other_channel)("check", "str", character="Wat")
    await wat("sheet use", "Wat")
    assert "Wat ·" in await wat.with_channel(other_channel)("check", "str")


async def test_a_deleted_character_comes_back_whole(brynn, wat):
    original_text = (await brynn("sheet show")).text
    await brynn("sheet delete", "Brynn")
    assert "Brynn" not in await wat("party show")
    assert "nothing to restore" in (await wat("sheet restore", "Brynn")).error_text
    assert await brynn.get_autocomplete_choices("sheet restore", "character") == ["Brynn"]
    await brynn("sheet create", "Brynn", stats="str 3")
    assert "Rename" in (await brynn("sheet restore")).error_text
    await brynn("sheet set", "name: Bran")
    assert "Restored Brynn" in await brynn("sheet restore")
    assert (await wat("sheet show", "Brynn")).text == original_text


async def test_limits_on_characters(gm, brynn, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CHARACTERS_PER_PLAYER", 1)
    monkeypatch.setattr(sheets, "MAX_CHARACTERS_PER_SERVER", 3)
    assert "at most 1 " in (await brynn("sheet create", "Dobbs")).error_text
    assert "1 to 40" in (await gm("sheet create", "x" * 41)).error_text
    for name in ("One", "Two"):
        assert not (await gm("sheet create", name)).is_ephemeral
    assert "at most 3 " in (await gm("sheet create", "Three")).error_text
    assert "at most 3 " in (await gm.submit_modal(await gm("sheet import"), "Name: Three\nSTR 9")).error_text


async def test_sixty_characters_are_listed_or_said_to_be_left_off(gm):
    names = [f"Man-at-arms of the very long watch {number:02}" for number in range(60)]
    csv_text = "\n".join(["Name,Class,STR,HP,AC", *(f"{name},Fighter,10,5,7" for name in names)])
    await gm.click_button(await gm.submit_modal(await gm("sheet import"), csv_text), "Save")
    assert (await gm("sheet list")).assert_contains(*names)
    party = await gm("party show")
    assert "60 characters" in party and (names[-1] in party or "more" in party)
    choices = await gm.get_autocomplete_choices("check", "character")
    assert len(choices) == 25 and "36 more" in choices[-1]
    assert await gm.get_autocomplete_choices("check", "character", "59") == names[-1:]


async def test_stats_typed_after_the_name_are_stats(newcomer):
    card = await newcomer("sheet create", "Pip the Bold thief 1, hp 3 ac 7, move silently 20%, hear noise 1-2")
    assert card.assert_contains("Pip the Bold · Thief 1", "HP 3/3", "move silently 20%", "hear noise 2-in-6")


async def test_a_new_npc_is_never_rolled_by_accident(server, gm):
    await gm("sheet create", "Hireling str 9")
    gm_in_other_channel = gm.with_channel(server.create_channel())
    await gm_in_other_channel("sheet create", "Vampire str 18 npc")
    await gm_in_other_channel("sheet use", "Vampire")
    assert "Hireling" in await gm("check", "str")
    assert "Vampire" in await gm_in_other_channel("check", "str")


async def test_a_sheet_marked_npc_leaves_its_player(gm, brynn):
    await gm("sheet set", "npc, name Doppelganger", character="Brynn")
    assert "0 characters" in await brynn("forget")
    assert "no character" in (await brynn("check", "str")).error_text
