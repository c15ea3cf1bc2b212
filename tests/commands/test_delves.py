"""Test `/delve`: turns, lights, rests and wandering monsters."""

import pytest

CRYPT_ENTRIES = "[[2d4]] goblins; Stirge (1d10); A cold wind from the stairs"


async def advance_turns(gm, delve, turn_count):
    """Click Next turn on the card `delve`, `turn_count` times."""
    for _ in range(turn_count):
        await gm.click_button(delve, "Next turn")


@pytest.fixture
async def crypt_delve(gm):
    """Start a delve that checks for monsters on the Crypt table every turn, and return its card."""
    await gm("table add", "Crypt", entries=CRYPT_ENTRIES)
    return await gm("delve", "crypt every turn")


async def test_what_was_typed_is_not_on_the_card(gm, crypt_delve):
    assert "Crypt: 1-in-6, every turn" in crypt_delve.ephemeral_text
    assert crypt_delve.public_message is not crypt_delve.messages[0] and "Crypt" not in str(
        crypt_delve.public_message.components
    )
    assert crypt_delve.button_labels == ["Light", "Next turn", "Rest", "Peek", "Undo", "End"]


async def test_a_torch_comes_out_of_the_gear_and_burns_for_six_turns(gm, brynn):
    await brynn("gear", "+2 torches")
    delve = await gm("delve", "none")
    await brynn.click_button(delve, "Light")
    assert "Torch (Brynn): 6 turns" in delve and "2" not in await brynn("gear", "show")
    await advance_turns(gm, delve, 5)
    assert delve.assert_contains("Turn 5 · 50 min", "Torch (Brynn): 1 turn", "A rest is due")
    await gm.click_button(delve, "Rest")
    assert delve.assert_contains("Turn 6 · 1 h", "has gone out") and "A rest" not in delve
    await advance_turns(gm, delve, 1)
    assert delve.assert_contains("1 h 10 min", "No light")


async def test_which_light_is_lit(gm, brynn, wat, ysolde, newcomer):
    await brynn("gear", "+1 lantern, +1 oil, +1 torch; wear lantern")
    await wat("gear", "+1 lantern, +1 torch")
    await ysolde("gear", "+1 rope")
    delve = await gm("delve", "none")
    light_results = [await member.click_button(delve, "Light") for member in (brynn, wat, ysolde, newcomer)]
    assert delve.assert_contains(
        "Lantern (Brynn): 24 turns", "Torch (Wat): 6 turns", "Torch (Ysolde): 6 turns", "Torch: 6 turns"
    )
    assert ["took nothing" in result.ephemeral_text for result in light_results] == [False, False, True, False]
    assert "Oil" not in await brynn("gear", "show")


async def test_a_lantern_can_be_chosen_over_a_torch(gm, brynn):
    await brynn("gear", "+3 torches, lantern, 2 oil")
    delve = await gm("delve", "none")
    assert "/gear light lantern" in (await brynn.click_button(delve, "Light")).ephemeral_text
    light_result = await brynn("gear", "light lantern")
    assert "Lights Lantern" in light_result and not light_result.button_labels and "Lantern (Brynn): 24 turns" in delve
    await gm.click_button(delve, "Undo")
    assert "Lantern" not in delve and "Oil ×2" in await brynn("gear", "show")
    assert "Lights Lantern" in await brynn("gear", "use lantern")
    await brynn("gear", "drop oil")
    assert "has no 'Oil'" in (await brynn("gear", "light lantern")).error_text


async def test_the_last_light_taken_in_hand_is_the_one_that_is_lit(gm, brynn):
    await brynn("gear", "+3 torches, lantern, 2 oil; hold torch")
    assert "Holds Lantern ready" in await brynn("gear", "light lantern")
    delve = await gm("delve", "none")
    assert not (await brynn.click_button(delve, "Light")).ephemeral_text and "Lantern (Brynn)" in delve
    assert "Torch ×3 · Lantern (in use) · Oil" in await brynn("gear", "show")


async def test_a_light_with_nothing_to_burn_says_what_is_missing(gm, brynn):
    await brynn("gear", "+lantern")
    notice = (await brynn.click_button(await gm("delve", "none"), "Light")).ephemeral_text
    assert notice == "Brynn has no torch and no oil for the lantern. I lit a torch anyway, and took nothing."


async def test_an_npc_is_not_named_on_the_card(gm):
    await gm("sheet create", "Lich", stats="str 9", npc=True)
    await gm("sheet use", "Lich")
    delve = await gm("delve", "none")
    await gm.click_button(delve, "Light")
    assert "Torch: 6 turns" in delve and "Lich" not in delve


async def test_a_wanderer_is_told_to_the_gm_alone_and_peek_brings_it_back(server, gm, brynn, crypt_delve):
    result = await gm.click_button(crypt_delve, "Next turn", faces=[1, 2, 4, 3, 4, 2, 5, 2, 2, 1])
    assert "4 Stirges · 70 ft · party surprised\nHostile" in result.ephemeral_text
    await server.restart()
    assert (await gm.click_button(crypt_delve, "Peek")).assert_contains("4 Stirges", "The next is on turn 2")
    assert not (await gm.click_button(crypt_delve, "Next turn", faces=[2])).ephemeral_text


async def test_an_entry_with_its_own_dice_and_one_that_is_no_monster(gm, crypt_delve):
    await gm("settings", "d20")
    goblin_encounter = await gm.click_button(crypt_delve, "Next turn", faces=[1, 1, 2, 3, 1, 1, 6, 1, 6, 6])
    assert "5 Goblins · 20 ft · they are surprised\nThey take to the party" in goblin_encounter.ephemeral_text
    wind_encounter = await gm.click_button(crypt_delve, "Next turn", faces=[1, 3])
    assert "A cold wind from the stairs" in wind_encounter.ephemeral_text and "Fight" not in str(
        wind_encounter.messages[-1].components
    )


async def test_checks_come_as_often_as_asked_and_a_new_command_keeps_the_clock(gm):
    delve = await gm("delve", "1 every 3 6in6")
    assert ["👣" in (await gm.click_button(delve, "Next turn")).ephemeral_text for _ in range(4)] == [
        False,
        False,
        True,
        False,
    ]
    level_two_card = await gm("delve", "level 2")
    assert level_two_card.assert_contains("level 2: 1-in-6, every 2 turns", "Turn 4")
    assert "Turn 4" in await gm("delve", "show")


async def test_a_deleted_table_does_not_stop_the_clock(gm, crypt_delve):
    await gm("table delete", "Crypt")
    assert (
        "cannot say what" in (await gm.click_button(crypt_delve, "Next turn", faces=[1])).ephemeral_text
        and "Turn 1" in crypt_delve
    )


@pytest.mark.parametrize("button_label", ["Next turn", "Rest", "Light", "Undo"])
async def test_two_clicks_act_once(gm, button_label):
    delve = await gm("delve", "none")
    await advance_turns(gm, delve, 2)
    second_card = await gm("delve", "show")
    await gm.click_button(second_card, button_label)
    assert "did nothing" in (await gm.click_button(delve, button_label)).ephemeral_text
    assert delve.text == second_card.text


async def test_undo_takes_back_the_end_a_light_and_a_turn(gm, brynn, crypt_delve):
    await brynn("gear", "+1 torch")
    card_texts = [crypt_delve.text]
    for member, button_label, faces in ((gm, "Next turn", [1, 3]), (brynn, "Light", []), (gm, "End", [])):
        await member.click_button(crypt_delve, button_label, faces=faces)
        card_texts.append(crypt_delve.text)
    assert "The delve is over · 1 turn" in card_texts.pop()
    await brynn("gear", "+1 rope")
    while card_texts:
        await gm.click_button(crypt_delve, "Undo")
        assert crypt_delve.text == card_texts.pop()
    assert "nothing more" in (await gm.click_button(crypt_delve, "Undo")).ephemeral_text
    assert "Torch" in await brynn("gear", "show") and "Nothing has come" in await gm.click_button(crypt_delve, "Peek")


async def test_mistakes_are_refused(gm):
    await gm("table add", "Crypt", entries=CRYPT_ENTRIES)
    for input_text, expected_error in [
        ("show", "No delve"),
        ("1 every 0", "1 or more"),
        ("1 2in6 3in6", "twice"),
        ("every 3", "Say what"),
        ("none 2in6", "Say what"),
        ("1 quickly", "No table"),
    ]:
        assert expected_error in (await gm("delve", input_text)).error_text
    error_result = await gm("delve", "crpyt every 3")
    assert (
        "Crypt: 1-in-6, every 3" in (await gm.click_button(error_result, error_result.button_labels[0])).ephemeral_text
    )
    await gm("game use", "none")
    assert "no monsters" in (await gm("delve", "1")).error_text


async def test_oil_alone_lights_no_lantern(gm, brynn):
    await brynn("gear", "+2 oil")
    delve = await gm("delve", "none")
    assert "took nothing" in (await brynn.click_button(delve, "Light")).ephemeral_text
    assert "Torch (Brynn)" in delve and "Lantern" not in delve


async def test_counts_in_a_typed_table_are_not_taken_for_rows(gm):
    assert "row or how many" in (await gm("table add", "Crypt", entries="2 goblins; 1 troll")).error_text
    await gm("table add", "Rows", entries="2 goblins; 1 troll", dice="1d2")
    assert "troll" in await gm("table roll", "rows", faces=[1])
    await gm("table add", "Crypt", entries="- 2 goblins; - 1 troll")
    delve = await gm("delve", "crypt every turn")
    assert "2 Goblins" in (await gm.click_button(delve, "Next turn", faces=[1, 1, 3, 4, 2, 5, 3, 3, 3])).ephemeral_text


async def test_hit_dice_in_a_name_are_not_read_as_a_count(gm):
    await gm("table add", "Halls", entries="- 3 Veteran 2; - 1 Insect Swarm 2")
    delve = await gm("delve", "halls every turn")
    encounter = await gm.click_button(delve, "Next turn", faces=[1, 1, 3, 4, 1, 1, 5, 5, 4])
    assert "3 Veterans (2 HD) · 70 ft · both sides surprised\nCivil. They mean no harm" in encounter.ephemeral_text
    assert "10\N{NO-BREAK SPACE}min" in delve.markdown
