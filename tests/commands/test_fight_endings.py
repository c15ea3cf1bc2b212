"""Test the state that persists after a fight, and how turns and rests then change it."""

import pytest

from tests.commands.fighting import get_card, start_fight

OGRE_STAT_LINE = "Ogre: AC 5, HD 4+1, hp 20, Att club (1d10), ML 12"
GHOUL_STAT_LINE = "Ghoul: AC 6, HD 2*, hp 3, Att claw (1d3 + paralysis), ML 12"


async def test_a_save_that_is_owed_is_rolled_from_the_ending(gm, brynn, wat):
    card = await start_fight(gm, "Spider: AC 7, HD 2, hp 3, Att bite (1d4 + poison), ML 12")
    await gm.click_button(card, "Foes attack", faces=[19, 1])
    await gm("hp", "=0 foes")
    end_card = get_card(await gm.click_button(card, "End"))
    assert "To save: Brynn against poison" in end_card
    assert "no save to make" in (await wat.click_button(end_card, "Save")).ephemeral_text
    await brynn.click_button(end_card, "Save", faces=[1])
    assert (
        end_card.assert_contains("Brynn fails to save against poison", "20 XP") and "Save" not in end_card.button_labels
    )
    await gm.click_button(end_card, "Undo")
    assert end_card.assert_contains("The fight is over", "To save") and "20 XP · from the bank" in await gm("xp", "0")
    await gm.click_button(end_card, "Undo")
    assert card.assert_contains("To save", "Round 1") and "none banked" in (await gm("xp", "0")).error_text


async def test_treasure_waits_while_later_fights_are_fought(gm, brynn):
    card = await start_fight(gm, "Goblin (2): AC 6, HD 1-1, hp 5, Att weapon (1d6), ML 7, TT R (C)")
    await gm("hp", "=0 foes")
    end_card = get_card(await gm.click_button(card, "End"))
    await gm.click_button(await start_fight(gm, OGRE_STAT_LINE), "End")
    await start_fight(gm, OGRE_STAT_LINE)
    assert (await gm.click_button(end_card, "Treasure", faces=[1, 2, 3, 4])).assert_contains("2 x R", "10 ep")
    assert "another has begun" in (await gm.click_button(end_card, "Undo")).ephemeral_text


async def test_whoever_fled_is_back_once_the_fight_is_over(gm, brynn):
    card = await start_fight(gm, OGRE_STAT_LINE)
    await gm("effect", "Brynn fled")
    assert "Brynn: no longer fled" in await gm.click_button(card, "End")
    assert "To act: Brynn" in await start_fight(gm, OGRE_STAT_LINE)


async def test_taking_back_a_fights_turn_does_not_make_anyone_flee_again(gm, brynn):
    await gm("delve", "none")
    card = await start_fight(gm, OGRE_STAT_LINE)
    await gm("effect", "Brynn fled")
    await gm("effect", "Brynn blessed 2 turns")
    await gm.click_button(card, "End")
    await gm.click_button(await gm("delve", "show"), "Undo")
    assert (await start_fight(gm, OGRE_STAT_LINE)).assert_contains("(blessed 2 turns)", "To act: Brynn")


async def test_the_party_rests_only_once_the_fight_is_over(gm, brynn):
    delve, card = await gm("delve", "none"), await start_fight(gm, OGRE_STAT_LINE)
    assert "Tap End first" in (await gm("rest", "night")).error_text and "Turn 0" in delve
    await gm.click_button(card, "End")
    assert "moves on 48 turns" in await gm("rest", "night")


async def test_paralysis_lasts_its_dice_in_turns(gm, brynn):
    delve, card = await gm("delve", "none"), await start_fight(gm, GHOUL_STAT_LINE)
    await gm.click_button(card, "Foes attack", faces=[19, 1])
    await brynn.click_button(card, "Save", faces=[1, 1, 2])
    assert card.assert_contains("paralysed 3 turns", "2d4 [1, 2]")
    await gm.click_button(card, "End")
    for _ in range(2):
        await gm.click_button(delve, "Next turn")
    assert "To act: Brynn" in await start_fight(gm, OGRE_STAT_LINE)


@pytest.fixture
async def overdue_delve(gm, brynn, wat):
    """Return the card of a delve with an overdue rest, a lit torch and three effects."""
    delve = await gm("delve", "none")
    for _ in range(6):
        await gm.click_button(delve, "Next turn")
    await brynn.click_button(delve, "Light")
    for effect in ("party held 9 turns", "Brynn blessed 200 turns", "Brynn cursed"):
        await gm("effect", effect)
    return delve


@pytest.mark.parametrize(("rest_length", "turn_count"), [("night", 48), ("day", 144)])
async def test_a_rest_passes_time(gm, overdue_delve, rest_length, turn_count):
    rest = await gm("rest", rest_length)
    assert rest.assert_contains("Effects run down for Brynn, Wat", f"moves on {turn_count} turns")
    assert overdue_delve.assert_contains(
        f"Turn {6 + turn_count}", f"Blessed (Brynn): {200 - turn_count} turns", "Cursed", "No light"
    )
    assert "overdue" not in overdue_delve and "held" not in await gm("effect", "show")


@pytest.mark.parametrize("undo_on_card", [False, True])
async def test_undo_gives_a_rests_time_back(gm, overdue_delve, undo_on_card):
    original_text, rest = overdue_delve.text, await gm("rest", "night")
    await gm.click_button(overdue_delve if undo_on_card else rest, "Undo")
    assert overdue_delve.text == original_text


async def test_a_players_rest_passes_time_for_their_own_alone(wat, overdue_delve):
    await wat("rest", "night")
    assert overdue_delve.assert_contains("Turn 6", "overdue", "Held (Brynn): 9 turns")


async def test_a_rest_runs_effects_down_with_no_delve(gm, brynn):
    await gm("effect", "Brynn paralysed 8 turns")
    rest = await gm("rest", "night")
    assert "Nobody in the party" in await gm("effect", "show") and "was paralysed 8 turns" in await gm("log recent")
    await gm.click_button(rest, "Undo")
    assert "paralysed 8 turns" in await gm("effect", "show")


async def test_a_delves_turn_runs_down_the_foes_effects_too(gm, brynn):
    delve, card = await gm("delve", "none"), await start_fight(gm, OGRE_STAT_LINE)
    await gm("effect", "ogre held 2 turns")
    await brynn.click_button(card, "Pass")
    await gm.click_button(delve, "Next turn")
    await gm.click_button(card, "Undo")
    assert "Ogre (held 1 turn)" in card
    await gm.click_button(delve, "Next turn")
    assert "Ogre (held" not in card
    await gm.click_button(delve, "Undo")
    assert "Ogre (held 1 turn)" in card
