"""Test `/prepare`, `/cast`, `/turn` and `/rest`."""

import pytest

from engine.packs.loader import load_built_in_pack


@pytest.fixture
async def cyn(server):
    """Return a player whose character is Cyn, a level 2 cleric at 4 of 9 HP."""
    player = server.add_member("Cyn's player")
    await player("sheet create", "Cyn", stats="cleric 2, S9 I9 W13 D9 C9 Ch9, hp 4/9, ac 4")
    return player


async def test_slots_are_prepared_spent_and_restored(ysolde):
    assert (await ysolde("prepare", "sleep")).assert_contains("level 1: Sleep · 1 free", "level 2: 1 free")
    assert (await ysolde("cast", "light")).assert_contains("range: 120'", "6 turns +1 per level", "1 of level 1 left")
    assert "has prepared Sleep" in (await ysolde("cast", "shield")).error_text
    assert "9 hit dice" in await ysolde("cast", "sleep", faces=[4, 5])
    assert "no level 1 spells left" in (await ysolde("cast", "sleep")).error_text
    assert "no slot spent" in await ysolde("cast", "sleep scroll")
    assert "Spells are back for Ysolde" in await ysolde("rest", "night")
    assert "Sleep · 1 free" in await ysolde("sheet show")
    assert "level 1: Shield · Shield" in await ysolde("prepare", "shield x2")
    assert await ysolde.get_autocomplete_choices("cast", "spell", "sh") == ["Shield"]


@pytest.mark.parametrize(
    ("command", "input_text", "expected_error"),
    [
        ("prepare", "sleep, light, shield", "2 slots"),
        ("prepare", "fireball", "no such slot"),
        ("prepare", "bless", "not a magic-user's"),
        ("cast", "slep", "Did you mean Sleep"),
        ("cast", "detect", "More than one"),
        ("cast", "sleep blind", "cannot be blind"),
        ("turn", "2", "takes a Cleric"),
        ("rest", "week", "night"),
        ("rest", "day party", "Only a GM"),
    ],
)
async def test_mistakes(ysolde, command, input_text, expected_error):
    assert expected_error in (await ysolde(command, input_text)).error_text
    assert "2 free" in await ysolde("sheet show")


async def test_a_cure_is_applied_and_can_be_undone(cyn, brynn):
    await brynn("hp", "-9")
    cure = await cyn("cast", "cure light Brynn", faces=[4])
    assert cure.assert_contains("Cure Light Wounds on Brynn", "4 → 9")
    await brynn("hp", "-1")
    await cyn.click_button(cure, "Undo")
    assert "HP 3/13" in await brynn("sheet show")
    assert "4 → 9" in await cyn("cast", "clw on Cyn", faces=[6])
    assert "HP 9/9" in await cyn("sheet show") and (await cyn("cast", "light")).error_text


async def test_a_spells_dice_grow_with_the_caster(ysolde):
    await ysolde("sheet set", "level 6")
    assert (await ysolde("cast", "fireball", faces=[3] * 6)).assert_contains("18 damage", "spells save halves")
    assert "9 damage" in await ysolde("cast", "magic missile", faces=[1, 2, 3])


@pytest.mark.parametrize(
    ("input_text", "faces", "expected"),
    [
        ("1", [2, 3], "5 hit dice turned"),
        ("2", [3, 4, 6, 6], "12 hit dice turned"),
        ("ghouls", [4, 4], "They come on"),
        ("3 HD", [5, 6, 1, 1], "2 hit dice turned"),
        ("4+1", [], "Too strong"),
    ],
)
async def test_turning(cyn, input_text, faces, expected):
    assert expected in await cyn("turn", input_text, faces=faces)


async def test_a_high_cleric_destroys(cyn):
    await cyn("sheet set", "level 14")
    assert "destroyed" in await cyn("turn", "8")
    assert "not undead" in (await cyn("turn", "goblins")).error_text


async def test_a_gm_rests_or_heals_everyone(gm, brynn, wat, cyn):
    await brynn("hp", "=0")
    assert "heals" in await gm("rest", "night")
    rest_result = await gm("rest", "day", faces=[3, 1])
    assert rest_result.assert_contains("Brynn +3 · HP 3 of 13", "Cyn +1 · HP 5 of 9") and "Wat +" not in rest_result
    assert "Only a GM" in (await wat("hp", "+1d3 party")).error_text
    trap = await gm("hp", "-1d6 party # darts", faces=[3, 1, 1])
    assert trap.assert_contains("darts", "Brynn -3 · HP 0 of 13 · down") and trap.button_labels == [
        "Dead: Brynn",
        "Undo",
    ]
    await gm.click_button(trap, "Undo")
    assert (await gm("party show")).assert_contains("HP 3/13", "HP 5/9", "HP 4/4")


async def test_an_old_undo_does_not_give_back_todays_spell(ysolde):
    earlier_cast = await ysolde("cast", "shield")
    await ysolde("rest", "night")
    await ysolde("cast", "shield")
    assert "undone nothing" in (await ysolde.click_button(earlier_cast, "Undo")).error_text


async def test_a_player_cannot_wound_anothers_character(ysolde, wat):
    assert "7 damage" in await ysolde("cast", "magic missile Wat", faces=[6])
    assert "HP 4/4" in await wat("sheet show")


async def test_words_after_a_spell(cyn, ysolde):
    assert "4 → 6" in await cyn("cast", "cure light me", faces=[1])
    assert (await ysolde("cast", "sleep on the goblins")).button_labels == ["sleep # on the goblins"]
    assert (await ysolde("prepare", "sleep light")).button_labels == ["sleep, light"]
    assert "7-9 HD" in await cyn("turn", "vampire")


def test_every_spell_says_what_it_does():
    assert all(spell.summary for spells in load_built_in_pack("bx").spells.values() for spell in spells.values())


async def test_a_caster_is_told_what_spells_do(ysolde, brynn):
    assert (await ysolde.get_autocomplete_choices("prepare", "spells"))[0] == "list"
    spell_list = await ysolde("prepare", "list")
    assert spell_list.is_ephemeral and spell_list.assert_contains(
        "Level 1", "Charm Person\nOne person", "Level 2", "Web\nTraps"
    )
    assert "Fire Ball" not in spell_list and "Bless" not in spell_list
    assert "Hold Portal: Keeps a door shut" in await ysolde("prepare", "hold portal")
    assert "Hold Portal\nKeeps a door shut" in await ysolde("cast", "hold portal")
    assert "no class that casts" in (await brynn("prepare", "list")).error_text
    assert "/prepare list" in (await ysolde("cast", "list")).error_text
    await ysolde("sheet set", "level 14")
    assert "Stone to Flesh" in await ysolde("prepare", "list")


@pytest.mark.parametrize("command", ["prepare", "cast"])
@pytest.mark.parametrize(
    ("input_text", "expected_suggestion"), [("magic missle", "Magic Missile"), ("charm persn", "Charm Person")]
)
async def test_a_typo_in_a_spells_second_word(ysolde, command, input_text, expected_suggestion):
    error_result = await ysolde(command, input_text)
    assert f"Did you mean {expected_suggestion}?" in error_result.error_text and error_result.button_labels == [
        expected_suggestion
    ]


async def test_a_class_has_the_right_article(ysolde):
    await ysolde("sheet set", "elf 1")
    assert "not an elf's spell" in (await ysolde("cast", "cure light")).error_text


async def test_an_unknown_length_of_rest_asks_which(ysolde):
    error_result = await ysolde("rest", "long")
    assert (
        "Is that a night" in error_result.error_text
        and "again" not in error_result
        and error_result.button_labels == ["night", "day"]
    )
    assert "rest again" in (await ysolde("rest", "3 days")).error_text
