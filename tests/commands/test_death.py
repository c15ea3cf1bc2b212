"""Test the behaviour of characters who are at 0 HP or dead."""

import pytest

from tests.commands.fighting import FOES_FIRST, get_card, start_fight

ZERO_HP_MESSAGE = "0 HP is death, but the GM decides"


async def kill_character(player):
    """Set the active character of `player` to 0 HP, click Dead, and return the response."""
    return await player.click_button(await player("hp", "=0"), "Dead")


@pytest.mark.parametrize(
    ("command", "input_text"),
    [
        ("check", "str"),
        ("contest", "str vs 14"),
        ("attack", "5"),
        ("hp", "+1"),
        ("cast", "sleep"),
        ("prepare", "sleep"),
        ("turn", "2"),
        ("rest", "day"),
        ("table roll", "reaction cha"),
    ],
)
async def test_the_dead_do_nothing_unless_they_are_named(ysolde, command, input_text):
    await kill_character(ysolde)
    error_text = (await ysolde(command, input_text)).error_text
    assert "Ysolde is dead" in error_text and "/sheet create" in error_text


async def test_the_dead_answer_no_button(gm, brynn, wat):
    await kill_character(wat)
    assert "Wat is dead" in (await wat.click_button(await gm("call", "str"), "Roll")).ephemeral_text
    assert "Wat is dead" in (await wat.click_button(await start_fight(gm, "goblin", [4]), "Attack")).ephemeral_text


async def test_their_player_still_has_dice_and_the_sheet(wat):
    await kill_character(wat)
    assert "Wat's player" in await wat("roll", "1d6", faces=[3])
    assert "dead" in await wat("sheet show") and "playing" not in await wat("sheet list")
    await wat("sheet set", "not dead")
    assert "Wat · STR 9" in await wat("check", "str", faces=[3, 3, 3])


async def test_a_fight_says_what_it_is_to_be_down(gm, wat):
    card = await start_fight(gm, "goblin", [4], FOES_FIRST)
    assert ZERO_HP_MESSAGE not in card
    await gm.click_button(card, "Foes attack", faces=[20, 6])
    assert ZERO_HP_MESSAGE in card
    assert (await wat.click_button(card, "Attack")).assert_contains("Wat is down", ZERO_HP_MESSAGE, "/sheet create")
    assert ZERO_HP_MESSAGE in get_card(await gm.click_button(card, "End"))


async def test_a_new_character_offers_no_way_back_to_one_at_no_hit_points(wat):
    assert "/sheet use Wat" in await wat("sheet create", "Ox", stats="str 9, hp 2")
    assert ZERO_HP_MESSAGE in await wat("hp", "-2")
    assert "/sheet use" not in await wat("sheet create", "Grom", stats="str 9, hp 2")


async def test_a_death_says_how_to_go_on_and_pass_on_the_gear(gm, brynn, wat):
    await wat("gear", "+1 rope, +9 gp")
    assert (await kill_character(wat)).assert_contains("/sheet create", "/gear give everything to … character:Wat")
    await wat("sheet create", "Ox", stats="str 9, hp 2")
    assert "Gives 9 gp to Ox" in await wat("gear", "give 9 gp to Ox character:Wat")
    assert "to Brynn" in await gm("gear", "give rope to Brynn character:Wat")
