"""Test the accepted ways to refer to foes, spell targets and effects."""

import pytest

from tests.commands.fighting import FOES_FIRST, GOBLINS, SCORES, start_fight, start_next_round


@pytest.fixture
async def mage(server):
    """Return a player whose character is Mu, a level 6 magic-user."""
    player = server.add_member("Mu")
    await player("sheet create", "Mu", stats=f"Magic-User 6, {SCORES}, HP 12, AC 9, dagger 1d4")
    return player


@pytest.mark.parametrize("title", ["Ghouls (2)", "2 Ghouls", "2 ghoul", "GHOUL (2)"])
async def test_a_pasted_name_is_the_bestiarys_in_any_number_or_case(server, gm, title):
    await server.add_member("Ell")("sheet create", "Ell", stats=f"Elf 1, {SCORES}, HP 6, AC 4")
    card = await start_fight(gm, f"{title}: AC 6, HD 2*, hp 9, Att bite (1d3 + paralysis), ML 9")
    assert "Ghoul 1 hits Ell" in await gm("attack", "Ell", character="ghoul 1", faces=[20, 1])
    assert "Ell is immune" in card and "9 → 8" in await gm("hp", "-1 ghoul 2")


@pytest.mark.parametrize(
    ("title", "foe_name"),
    [("Bog Hags (2)", "Bog Hag 2"), ("2 Witches", "Witch 2"), ("2 Frogmen", "Frogman 2"), ("Silas", "Silas")],
)
async def test_a_pasted_plural_that_the_bestiary_lacks(gm, brynn, title, foe_name):
    await start_fight(gm, f"{title}: AC 6, HD 2, hp 9")
    assert f"misses {foe_name}" in await brynn("attack", foe_name, faces=[1])


async def test_a_singular_name_is_never_all_of_them(gm, brynn, mage):
    card = await start_fight(gm, GOBLINS)
    for error_result in (await gm("effect", "goblin asleep"), await mage("cast", "fireball goblin")):
        assert "Which goblin?" in error_result.error_text
    await gm.click_button(await gm("hp", "-5 goblin"), "-5 Goblin 2")
    assert "Down: Goblin 2" in card and "misses Goblin 1" in await brynn("attack", "goblin", faces=[1])
    await gm("hp", "=0 goblins 1-5")
    assert "Goblin 6" in await gm("hp", "-1 goblin")


async def test_a_number_beside_a_foe(gm, brynn):
    await start_fight(gm, GOBLINS)
    assert "minus or a range" in (await brynn("attack", "goblin 1-2")).error_text
    assert "minus or a range" in (await gm("effect", "goblins 5-1 held")).error_text
    hit = await brynn.click_button(await brynn("attack", "goblin 5-1"), "goblin 5 -1", faces=[2])
    assert "misses Goblin 5" in hit and "misses Goblin 3" in await brynn("attack", "3rd goblin", faces=[1])


async def test_a_magic_weapon_answers_to_its_plain_name(gm, newcomer):
    await newcomer("sheet create", "Ash", stats=f"Fighter 1, {SCORES}, HP 8, AC 4, sword +1 1d8+1")
    await start_fight(gm, GOBLINS)
    assert "sword +1" in await newcomer("attack", "goblin 1 sword", faces=[1])
    assert "sword +1" in await newcomer("attack", "sword", faces=[10, 1])
    assert (await newcomer("attack", "sword +1 ac 9", faces=[1])).assert_contains("sword +1", "AC 9")


async def test_a_spell_says_what_it_has_not_applied(gm, brynn, mage):
    card = await start_fight(gm, GOBLINS)
    assert (await mage("cast", "sleep goblins", faces=[8, 8])).assert_contains("Not applied", "/effect goblins asleep")
    assert "/effect goblin 1 held" in await mage("cast", "web goblin 1")
    assert "takes one foe" in (await mage("cast", "magic missile goblins 1-3")).error_text
    assert "/call save spells damage 6 who:Brynn" in await mage("cast", "lightning bolt Brynn", faces=[1] * 6)
    await brynn.click_button(await gm("call", "save spells damage 6 who:Brynn"), "Roll", faces=[1])
    assert "Brynn 7/13" in card and "asleep" not in card


async def test_effects_in_everyday_words(gm, brynn):
    card = await start_fight(gm, GOBLINS)
    for input_text in ("goblin 1 sleeping", "goblin 2 is fast asleep", "goblin 3 falls asleep", "goblins 5, 6 flees"):
        assert "Cannot act" in await gm("effect", input_text)
    assert "no longer asleep" in await gm("effect", "goblin 1 awake")
    assert card.assert_contains("Goblins 1, 4 · Goblins 2, 3 (asleep)", "Fled: Goblins 5, 6")
    assert "/hp =0" in (await gm("effect", "goblin 4 dead")).error_text
    assert "would not change who can act" in (await gm("effect", "goblin 4 deeply asleep")).error_text
    assert "/roll 2d4" in (await gm("effect", "Brynn paralysed 2d4 turns")).error_text
    for removal_text in ("not poisoned", "-poisoned", "poisoned off", "is no longer poisoned"):
        assert "A reminder only" in await brynn("effect", "Brynn poisoned")
        assert "Brynn: no longer poisoned" in await brynn("effect", f"Brynn {removal_text}")
    assert "Nobody of those" in (await brynn("effect", "Brynn not poisoned")).error_text


async def test_a_player_changes_only_their_own_effects(gm, brynn, wat):
    await gm("effect", "party blessed")
    for input_text in ("Brynn asleep", "end Brynn"):
        assert "another player's" in (await wat("effect", input_text)).error_text
    assert "Only a GM" in (await wat("effect", "party fled")).error_text
    assert "Brynn" not in await wat("effect", "end blessed")


async def test_the_roster_groups_foes_that_are_alike(gm):
    card = await start_fight(gm, "Bat (60): AC 6, HD 1, hp 1")
    await gm("hp", "=0 bat 7")
    assert "#1-6: 1 hp · #7: down · #8-60: 1 hp" in (await gm.click_button(card, "Foes")).ephemeral_text


async def test_death_as_an_effect_says_how_to_rule_it(gm, brynn, wat):
    card = await start_fight(gm, GOBLINS)
    assert "/hp =0 Goblin 4" in (await gm("effect", "goblin 4 is dead")).error_text
    assert "/sheet set dead character:Wat" in (await gm("effect", "Wat dead")).error_text
    await gm("sheet set", "dead character:Wat")
    assert "Wat" not in card


async def test_whoever_goes_first_is_listed_first(gm, brynn):
    card = await start_fight(gm, GOBLINS, initiative=FOES_FIRST)
    assert card.assert_contains("the foes go first", "To act: the foes, Brynn")
    assert "To act: Brynn, the foes" in await start_next_round(gm, card)


async def test_there_is_no_next_round_until_there_is_a_foe(gm, brynn):
    card = await start_fight(gm, GOBLINS)
    await gm("hp", "=0 goblins 1-5")
    await gm("effect", "goblin 6 fled 1 round")
    card = await start_next_round(gm, card)
    await gm("effect", "goblin 6 fled")
    assert "Tap End, or add more" in (await gm.click_button(card, "Next round")).ephemeral_text
    await gm("fight", "1 orc", faces=[4])
    assert "Round 3" in await start_next_round(gm, card)
