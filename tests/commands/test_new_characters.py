"""Test character creation, and the buttons and menus on a sheet."""

import pytest

from bot.storage.schema import characters


def build_score_faces(*totals):
    """Return three d6 faces for each ability score in `totals`."""
    return [face for total in totals for face in (total // 3, (total + 1) // 3, (total + 2) // 3)]


AVERAGE_SCORE_FACES = build_score_faces(10, 10, 10, 10, 10, 10)


async def test_four_new_players_are_ready_after_one_command_and_two_clicks(server, gm):
    players = {}
    for name, class_name in {"Aldo": "Fighter", "Bree": "Thief", "Cyn": "Cleric", "Dara": "Magic-User"}.items():
        players[name] = player = server.add_member(f"{name}'s player")
        card = await player("sheet create", name)
        await player.click_button(card, class_name)
        await player.click_button(card, "Starting kit")
        assert (
            card.assert_contains(f"{class_name} 1", "HP", "AC", "Saves", "Weapons", "Gear") and not card.button_labels
        )
        assert "damage" in await player("attack", "9 +9", faces=[15, 1])
    for phrase in ("listen blind", "save poison"):
        call = await gm("call", phrase)
        for player in players.values():
            assert not (await player.click_button(call, "Roll")).ephemeral_text
        assert "Waiting" not in call and "Not on their sheet" not in call
    assert call.assert_contains("against 12", "against 13", "against 11", "from Thief 1")
    assert "casts Sleep" in await players["Dara"]("cast", "sleep")


async def test_the_classes_offered_are_those_that_the_scores_allow(newcomer):
    weak_card = await newcomer("sheet create", "Weak", faces=build_score_faces(10, 8, 10, 10, 8, 10))
    assert weak_card.button_labels == ["Cleric", "Fighter", "Magic-User", "Thief"]
    assert len((await newcomer("sheet create", "Able", faces=AVERAGE_SCORE_FACES)).button_labels) == 7
    assert "Halfling" in (await newcomer("sheet show")).button_labels


async def test_the_card_says_which_classes_suit_and_why_others_are_missing(newcomer):
    card = await newcomer("sheet create", "Pip", faces=build_score_faces(13, 10, 5, 16, 8, 10))
    assert card.assert_contains("Good fit: Thief (+10% XP), Fighter (+5% XP)", "Poor fit: Cleric (-20% XP)")
    assert "Dwarf needs CON 9 · Halfling needs CON 9" in card
    await newcomer.click_button(card, "Cleric", faces=[4, 2, 2, 2])
    assert card.assert_contains("HP 3/3", "with CON: 1d6 [4] - 1 min 1 = 3", "(-20% for WIS)") and "fit" not in card


async def test_a_class_rolls_hit_points_and_gold_once_and_only_for_its_player(newcomer, brynn):
    card = await newcomer("sheet create", "Bree", faces=build_score_faces(10, 10, 10, 16, 13, 10))
    assert "another player's" in (await brynn.click_button(card, "Thief")).error_text
    await newcomer.click_button_twice(card, "Thief", faces=[3, 2, 2, 2])
    assert card.assert_contains(
        "HP 4/4", "60 gp", "AC 7 [12]", "XP 0 of 1,200 (+10% for DEX)", "open locks 15%", "roll #3"
    )
    await newcomer.click_button_twice(card, "Starting kit")
    assert card.assert_contains(
        "Sword", "Thieves' tools", "Torch ×6", "Leather (in use)", "AC 5 [14]", "The kit cost 60 gp"
    )
    assert (await newcomer("log recent")).text.count("hit points") == 1


async def test_only_what_is_missing_is_rolled(newcomer):
    faces = [*build_score_faces(9, 9, 9, 3, 9), 1, 4, 4, 1, 1, 1]
    card = await newcomer("sheet create", "Bree, thief 3, dex 17", faces=faces)
    assert card.assert_contains("Thief 3", "DEX 17", "CON 3", "HP 3/3", "30 gp", "XP 2,400 of 4,800")
    copied_card = await newcomer("sheet create", "Old", stats="dwarf 2, S9 I9 W9 D9 C8 Ch9, hp 9, ac 4")
    assert "roll #" not in copied_card and "needs CON 9" in copied_card


async def test_hit_points_past_the_ninth_level_take_no_con(newcomer):
    card = await newcomer("sheet create", "Lord", stats="fighter 11, S9 I9 W9 D9 C16 Ch9, ac 2", faces=[1] * 9)
    assert "HP 31/31" in card


async def test_a_retainer_does_not_take_the_place_of_its_employer(gm, brynn):
    assert (await brynn("sheet create", "Hob, fighter, retainer")).assert_contains(
        "still play Brynn", "3 retainers", "loyalty 6"
    )
    assert "Brynn · STR" in await brynn("check", "str")
    assert "Waiting for Brynn, Hob" in await gm("call", "str")


async def test_a_number_comes_from_the_sheet_then_the_class_then_everyone(newcomer):
    await newcomer("sheet create", "Bree", stats="thief 3, S16 I9 W16 D9 C9 Ch9, hp 9, ac 7, pick locks 50%")
    for input_text, expected in {
        "open locks": ("50%", "from the sheet"),
        "locks": ("50%",),
        "hear noise": ("3-in-6", "from Thief 3"),
        "search": ("1-in-6", "the chance that anyone has"),
        "open doors": ("4 or less (2 +2 STR)",),
        "save poison": ("against 13", "from Thief 3"),
        "save spells": ("+2 WIS", "against 15"),
        "save spells +wis": ("had a 40% chance",),
        "save poison +wis": ("had a 50% chance",),
    }.items():
        assert (await newcomer("check", input_text)).assert_contains(*expected)
    assert (await newcomer("check", "find traps")).button_labels == ["room traps", "treasure traps"]
    assert "does not have" in (await newcomer("check", "read languages")).error_text
    await newcomer("sheet set", "save spells 15, str 3")
    assert "had a 30% chance" in await newcomer("check", "save spells")
    assert "had a 17% chance" in await newcomer("check", "open doors")


async def test_a_number_in_a_call_replaces_only_what_everyone_has(gm, newcomer):
    for name, class_name in (("Al", "fighter"), ("Bo", "elf")):
        await newcomer("sheet create", name, stats=f"{class_name} 1")
    call = await gm("call", "listen 3in6")
    await newcomer.click_button(call, "Roll", faces=[3, 3])
    assert call.assert_contains("Al · Success", "Bo · Failure", "From their sheets: Bo")


@pytest.mark.parametrize(
    ("stats", "expected_breakdown"), [("fighter 4", "+2 attack"), ("fighter 4, attack +0", "[10] against")]
)
async def test_attacks_follow_the_level_unless_typed(newcomer, stats, expected_breakdown):
    await newcomer("sheet create", "Al", stats=f"{stats}, str 10")
    assert expected_breakdown in await newcomer("attack", "-5", faces=[10])


async def test_a_sheet_rolls_for_the_table_at_a_click(brynn, wat):
    await wat("sheet set", "roll sneak attack 2d6+dex")
    sheet = await wat("sheet show")
    assert sheet.is_ephemeral and sheet.button_labels == ["STR", "INT", "WIS", "DEX", "CON", "CHA"]
    check = await wat.click_button(sheet, "DEX")
    assert "Wat · DEX 16" in check and not check.is_ephemeral
    for choice, faces, expected in [
        ("Save: poison 13", [13], "Success, only just"),
        ("open locks 15%", [16], "Failure by 1"),
        ("Attack: sling 1d4", [13, 3], "Hits AC 4 [15] · 3 damage"),
        ("Roll: sneak attack 2d6+dex", [1, 2], "= 5"),
    ]:
        roll_result = await wat.select_option(sheet, choice, faces=faces)
        assert expected in roll_result and not roll_result.is_ephemeral
    assert not (await brynn("sheet show", "Wat")).button_labels


async def test_an_npcs_sheet_rolls_in_secret(gm):
    await gm("sheet create", "Lich", stats="str 9", npc=True)
    assert (await gm.click_button(await gm("sheet show", "Lich"), "STR")).is_ephemeral


async def test_a_saved_roll_and_a_weapon_are_rolled_by_name(brynn, ysolde):
    await brynn("sheet set", "roll sneak 2d6+dex")
    assert (await brynn("roll", "sneak", faces=[3, 4])).assert_contains("sneak", "= 6")
    assert (await brynn("roll", "Sword+1 # the door", faces=[5])).assert_contains("sword · the door", "= 8")
    assert (await brynn("roll", "sneak secret")).is_ephemeral
    assert "**1**" in (await ysolde("roll", "staff", faces=[1])).markdown


async def test_the_dead_leave_the_party_until_someone_says_otherwise(gm, brynn, wat):
    await wat("sheet create", "Ox", stats="str 9, hp 2")
    damage_result = await wat("hp", "-5")
    assert "another player's" in (await brynn.click_button(damage_result, "Dead")).error_text
    death_result = await wat.click_button(damage_result, "Dead")
    assert death_result.assert_contains("Ox is dead", "now plays Wat")
    assert "already" in (await gm.click_button(damage_result, "Dead")).error_text
    await gm("hp", "+2 Ox")
    await wat("check", "str", character="Ox")
    assert "Ox" not in await gm("party show") and "Ox" not in await gm("call", "str")
    assert "dead" in await wat("sheet show", "Ox")
    assert "not dead" in (await wat("party add", "Ox")).error_text
    await wat.click_button(death_result, "Undo")
    assert "Ox" in await gm("party show")


async def test_a_gm_sees_every_change_and_who_made_it(gm, brynn):
    await brynn("sheet set", "str 18")
    await gm("hp", "-3 Brynn")
    await brynn("gear", "+5 gp")
    assert (await gm("log recent")).assert_contains(
        "Brynn · STR 18\nwas STR 17 · by Brynn's player", "HP 10/13\nwas HP 13/13 · by GM", "5 gp", "Brynn · made"
    )
    assert "Changes" not in await brynn("log recent")
    await gm.click_button(await gm("forget"), "Delete my data")
    assert "by Someone" in await gm("log recent")
    await brynn.click_button(await brynn("forget"), "Delete my data")
    assert "Changes" not in await gm("log recent")


async def test_a_sheet_from_the_first_release_rolls_what_was_typed(server, newcomer):
    """Use a stored sheet whose class and level would give a different number for every roll below."""
    await newcomer("sheet create", "Old", stats="str 9")
    stored_json = (
        '{"name":"Old","class":"halfling","level":7,"scores":{"str":18,"wis":18,"dex":9},"attack":0,'
        '"saves":{"spells":16},"weapons":[{"name":"sling","damage":"1d4","missile":true}],'
        '"skills":[{"name":"hear noise","kind":"x-in-6","value":5},{"name":"open doors","kind":"x-in-6","value":1}]}'
    )
    await server.env.bot.database.write(lambda db: db.execute(characters.update(), {"sheet": stored_json}))
    for input_text, expected_breakdown in {
        "save spells": "16",
        "listen": "5 or less",
        "open doors": "1 or less",
    }.items():
        assert f"[1] against {expected_breakdown} ·" in await newcomer("check", input_text, faces=[1])
    assert "d20 [2] against 10" in await newcomer("attack", "9", faces=[2])


@pytest.mark.parametrize(
    ("input_text", "expected_suggestion"),
    [
        ("Pip theif", "Pip thief"),
        ("Pip Theif", "Pip thief"),
        ("Pip, theif", "Pip, thief"),
        ("Pip figher 2", "Pip fighter 2"),
        ("Pip magic usr", "Pip magic-user"),
        ("Pip efl", "Pip elf"),
    ],
)
async def test_a_typo_of_a_class_is_asked_about(newcomer, input_text, expected_suggestion):
    error_result = await newcomer("sheet create", input_text)
    assert "a class, or part of the name" in error_result.error_text and error_result.button_labels == [
        expected_suggestion,
        f'"{input_text}"',
    ]
    assert "Pip · " in await newcomer.click_button(error_result, expected_suggestion)


@pytest.mark.parametrize("name", ["Anna Page", "Old Alf", "Big Chief", "Tam the theif", "Lao Mi"])
async def test_a_name_that_is_only_like_a_class_is_kept(newcomer, name):
    assert (await newcomer("sheet create", name)).assert_contains(name, "Tap a class")


async def test_the_card_says_what_each_offered_class_does(newcomer):
    card = await newcomer("sheet create", "Weak", faces=build_score_faces(10, 8, 10, 10, 8, 10))
    assert (
        card.assert_contains(*(f"{name}: " for name in card.button_labels), "Thief: locks, traps")
        and "Dwarf: " not in card
    )
    await newcomer.click_button(card, "Thief")
    assert "Thief: " not in card
