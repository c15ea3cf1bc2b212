"""Test monster and character names that are misspelled, partial or absent from the fight."""

import pytest

from tests.commands.fighting import PARTY_FIRST, get_card, start_fight

ABSENT_FOE_COMMANDS = [
    ("attack", "goblin 3"),
    ("attack", "goblin sword"),
    ("hp", "=9 goblins 1-3"),
    ("hp", "-6 goblin"),
    ("hp", "goblin -6"),
    ("hp", "heal goblin 4"),
    ("hp", "-6 hp from the goblin"),
    ("cast", "sleep on goblins"),
    ("effect", "goblins 1-4 asleep"),
    ("cast", "magic missile goblin 2"),
]


@pytest.mark.parametrize(("command", "input_text"), ABSENT_FOE_COMMANDS)
async def test_a_monster_that_is_not_being_fought(gm, ysolde, command, input_text):
    await ysolde("sheet set", "sword 1d8")
    assert "There is no fight here, so I know no 'goblin" in (await ysolde(command, input_text)).error_text
    await start_fight(gm, "2 orcs", [4, 4])
    error_text = (await ysolde(command, input_text)).error_text
    assert "This fight has no 'goblin" in error_text and "Its foes are: Orc" in error_text


async def test_other_mistakes_keep_their_own_errors(gm, brynn):
    await start_fight(gm, "2 giant rats", [2, 2])
    await brynn("sheet set", "troll slayer 1d8")
    assert "There is no Giant Rat 3" in (await brynn("attack", "rat 3")).error_text
    assert "This fight has no" not in (await brynn("attack", "99 troll slayer")).error_text
    assert "I know no character 'cultists 1-3'" in (await gm("hp", "=9 cultists 1-3")).error_text


@pytest.mark.parametrize(
    ("command", "input_text", "expected_error"),
    [
        ("cast", "invisible stalker", "Invisible Stalker"),
        ("cast", "wolf form", "No spell"),
        ("hp", "-1d6 wolf bite", "put a # before a label"),
        ("effect", "party wolf fear 0 turns", "An effect lasts"),
        ("effect", "end wolf fear", "Nobody of those has"),
    ],
)
async def test_a_monsters_name_does_not_hide_another_fault(ysolde, command, input_text, expected_error):
    assert expected_error in (await ysolde(command, input_text)).error_text


async def test_a_weapon_in_everyday_words(gm, brynn):
    await brynn("sheet set", "short bow 1d6 missile")
    await start_fight(gm, "3 hobgoblins", [4, 4, 4])
    for weapon in ("my bow", "the short bow"):
        assert (await brynn("attack", f"hobgoblin 3 with {weapon}", faces=[1])).assert_contains(
            "Hobgoblin 3", "short bow"
        )
    await brynn("sheet set", "long bow 1d6 missile")
    error_result = await brynn("attack", "hobgoblin 3 with my bow")
    assert error_result.error_text and error_result.button_labels == [
        "hobgoblin 3 with short bow",
        "hobgoblin 3 with long bow",
    ]


@pytest.mark.parametrize(
    ("input_text", "suggestion", "die_count", "expected"),
    [
        ("4 orks", "4 Orcs", 4, "Orcs 1-4"),
        ("2 gobblins; orc", "2 Goblins; orc", 3, "Goblins 1, 2"),
        ("hydra", "Hydra 6", 0, "Hydra 6"),
    ],
)
async def test_a_monster_that_may_be_meant_is_a_button(gm, brynn, input_text, suggestion, die_count, expected):
    start_result = await gm.click_button(await gm("fight", input_text), suggestion, faces=[4] * die_count + PARTY_FIRST)
    assert expected in get_card(start_result)


async def test_the_odds_of_a_fight_offer_a_monster_too(gm, brynn):
    assert (await gm("odds", "fight 4 orks")).button_labels == ["fight 4 Orcs"]


async def test_foes_answer_to_the_plural_on_the_card(gm, brynn):
    card = await start_fight(gm, "3 lizard men; 2 catfish", [4] * 22)
    assert card.assert_contains("Lizard Men 1-3", "Giant Catfish 1, 2")
    assert "Lizard Men 1, 2: asleep" in await gm("effect", "lizard men 1-2 asleep")
    assert "Giant Catfish 1, 2: held" in await gm("effect", "giant catfish 1, 2 held")
    assert "Which catfish" in (await gm("hp", "-1 catfish")).error_text


async def test_any_word_of_a_name_offers_the_name(gm, brynn, newcomer):
    await newcomer("sheet create", "Brother Tuck", stats="str 9, hp 4")
    await brynn("gear", "+10 gp")
    assert "Brother Tuck takes 1" in await gm.click_button(await gm("hp", "-1 tuck"), "-1 Brother Tuck")
    assert (await brynn("gear", "give 10 gp to tuck")).button_labels == ["give 10 gp to Brother Tuck"]
    assert (await brynn("sheet show", "tuck")).button_labels == ["Brother Tuck"]
    assert (await gm("call", "str", who="tuck")).button_labels == ["Brother Tuck"]
    assert (await gm("party front", "tuck")).button_labels == ["Brother Tuck"]


async def test_an_unknown_skill_names_those_that_anyone_has(gm, brynn):
    for result in (await brynn("check", "perception"), await gm("call", "perception")):
        assert "Anyone can try listen, search, room traps, open doors or an ability" in result.error_text
