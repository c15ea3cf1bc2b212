"""Test slash commands during a fight, and the fight features that also work outside one."""

import json
import random
import re
from functools import partial

import pytest
from pydantic import TypeAdapter
from sqlalchemy import text

from engine.gameplay.combat.state import FightState
from tests.commands.fighting import GOBLINS, SCORES, get_card, start_fight, start_next_round
from tests.support.fake_discord.limits import walk_components

HAG_STAT_LINE = "Bog Hag: AC 5 [14], HD 3+1* (14hp), Att 2 × claw (1d4 + paralysis), THAC0 16 [+3], ML 9"


@pytest.fixture
async def cleric(server):
    """Return a player whose character is Cyn, a level 4 cleric."""
    player = server.add_member("Cyn")
    await player("sheet create", "Cyn", stats=f"Cleric 4, {SCORES}, HP 12, AC 4, mace 1d6")
    return player


async def test_a_typed_attack_names_a_foe_and_a_number_is_still_an_ac(gm, brynn, wat):
    card = await start_fight(gm, f"{GOBLINS}; ogre", [8] * 4)
    assert "against AC 3" in await brynn("attack", "3", faces=[1]) and "To act: Brynn" in card
    assert "Goblins 1 to 6" in (await brynn("attack", "goblin 7")).error_text
    assert "cannot be blind" in (await brynn("attack", "ogre blind")).error_text
    assert "takes a Thief" in (await brynn("attack", "ogre backstab")).error_text
    await brynn.click_button(await brynn("attack", "oger"), "Ogre", faces=[1])
    assert "misses Goblin 2" in await brynn.click_button(await brynn("attack", "gob 2"), "goblin 2", faces=[1])
    assert "Wat hits Ogre for 6" in await wat("attack", "ogre backstab", faces=[10, 3])
    assert "Brynn hits Goblin 2 for 5. Down." in await brynn("attack", "goblin 2 1d4", faces=[11, 3])
    assert "down already" in (await brynn("attack", "goblin 2")).error_text
    assert "Ogre hits Brynn for 7" in await gm("attack", "Brynn", character="Ogre", faces=[12, 7])
    assert card.assert_contains("Brynn misses Ogre", "backstab", "Brynn 6/13")


async def test_the_gm_changes_hit_points_and_any_change_to_a_sheet_shows_on_the_card(gm, brynn):
    card = await start_fight(gm, GOBLINS)
    hp_result = await gm("hp", "-2 goblins 1-3")
    assert hp_result.is_ephemeral and hp_result.text.count("HP 5 → 3 of 5") == 3
    assert "5 → 12 of 12" in await gm("hp", "=12", character="goblin 6")
    await brynn("hp", "-4")
    assert card.assert_contains("Goblins 4-6 · Goblins 1-3 (hurt)", "Brynn 9/13")


async def test_effects_stop_foes_and_run_down(gm, brynn):
    card = await start_fight(gm, GOBLINS)
    await gm("effect", "goblins 1-4 asleep")
    await gm("effect", "goblin 5 held for 1 round")
    await brynn("effect", "Brynn blessed 2 turns")
    assert "Only a GM" in (await brynn("effect", "goblin 6 asleep")).error_text
    assert "how long" in (await gm("effect", "Brynn hasted 10 minutes")).error_text
    await gm.click_button(card, "Foes attack", faces=[2])
    assert card.assert_contains("Goblin 6 misses", "1-4 (asleep)", "(blessed 2 turns)")
    card = await start_next_round(gm, card)
    assert "Goblin 5: no longer held" in card
    assert "Goblin 1: no longer asleep" in await gm("effect", "end goblin 1 asleep")
    assert get_card(await gm.click_button(card, "End")).assert_contains("Helpless: Goblins 2-4", "15 XP")
    assert "Brynn: blessed 1 turn" in await brynn("effect", "show")
    assert "no longer blessed" in await gm("effect", "end blessed")
    assert "Nobody" in (await gm("effect", "end blessed")).error_text


async def test_a_ghouls_touch_calls_for_a_save_but_not_from_an_elf(server, gm, brynn):
    await server.add_member("Ell")("sheet create", "Ell", stats=f"Elf 1, {SCORES}, HP 6, AC 4")
    card = await start_fight(gm, "2 ghouls", [4] * 4)
    await gm.click_button(card, "Foes attack", faces=[20, 1, 2, 2, 20, 1, 2, 2])
    assert card.assert_contains("To save: Brynn against paralysis", "Ell is immune")
    await brynn.click_button(card, "Save", faces=[13, 1, 2])
    assert (
        card.assert_contains("Brynn fails to save against paralysis", "(paralysed 3 turns)")
        and "Save" not in card.button_labels
    )
    assert "Brynn is paralysed" in (await brynn.click_button(card, "Attack")).ephemeral_text


async def test_rats_bite_once_a_pack_and_a_centipede_only_poisons(gm, brynn):
    card = await start_fight(gm, "7 rats; giant centipede", [1])
    await gm.click_button(card, "Foes attack", faces=[2, 2, 20])
    await gm.click_button(card, "Save", faces=[12])
    assert card.assert_contains(
        "Rat 1 misses", "Rat 6 misses", "Giant Centipede hits Brynn, with poison", "Brynn saves", "13/13"
    )


async def test_a_call_rolls_damage_once_and_halves_it_on_a_save(gm, brynn, ysolde):
    assert "goes with a save" in (await gm("call", "dex damage 3d6")).error_text
    assert "cannot be hidden" in (await gm("call", "save breath damage 3d6 blind")).error_text
    call = await gm("call", "save breath damage 3d6", faces=[1, 2, 2])
    await brynn.click_button(call, "Roll", faces=[15])
    await gm.click_button(call, "Roll the rest", faces=[15])
    assert call.assert_contains("5 damage", "takes 2", "takes 5")
    assert (await gm("party show")).assert_contains("11/13", "2/7")
    await gm.click_button(call, "Undo")
    assert "Undone" in call and call.button_labels == [] and (await gm("party show")).assert_contains("13/13", "7/7")


async def test_foes_save_against_a_call_or_a_spell(gm, ysolde):
    assert "no fight" in (await gm("call", "save spells", who="foes")).error_text
    card = await start_fight(gm, GOBLINS)
    save_result = await gm("call", "save breath damage 1d6", who="goblins 1, 2", faces=[5, 17, 16])
    assert save_result.assert_contains("Goblin 1 saves, and takes 2", "Goblin 2 fails, and takes 5. Down.")
    await ysolde("cast", "fire ball goblin 3 scroll", faces=[1, 1, 1, 1])
    assert "/call save spells damage 6" in await ysolde("cast", "fire ball scroll", faces=[2, 2, 2])
    await gm.click_button(card, "Foes save", faces=[18, 18, 18, 1, 1])
    assert card.assert_contains("Goblin 4 (hurt)", "Down: Goblins 1-3, 5, 6")
    assert "Foes save" not in card.button_labels and "Ysolde," not in card.text.split("To act")[-1]


async def test_turning_takes_the_weakest_and_counts_as_acting(gm, cleric):
    card = await start_fight(gm, "3 skeletons; 3 zombies; goblin", [4] * 10)
    assert "Which first" in (await cleric("turn", "undead")).error_text
    assert "is undead" in (await cleric("turn", "goblin")).error_text
    assert "Zombies 1, 2: turned" in await cleric("turn", "zombies", faces=[2, 3])
    assert "Skeletons 1, 2 are destroyed" in await cleric("turn", "1", faces=[1, 1])
    assert card.assert_contains("Fled: Zombies 1, 2", "Down: Skeletons 1, 2", "To act: the foes")


async def test_healing_in_a_fight_is_taken_back_with_its_spell(gm, brynn, cleric):
    card = await start_fight(gm, GOBLINS)
    await brynn("hp", "-9")
    assert (await cleric("cast", "cure light Brynn", faces=[3])).button_labels == []
    assert card.assert_contains("Brynn 8/13", "Cyn casts Cure Light Wounds")
    await gm.click_button(card, "Undo")
    assert card.assert_contains("Brynn 4/13", "To act: Brynn, Cyn")


async def test_outside_a_fight_a_hit_on_a_character_can_be_applied_once(gm, brynn, wat):
    assert (await gm("attack", "Brynn 1d8", faces=[2])).button_labels == []
    hit = await gm("attack", "Brynn 1d8", faces=[20, 5])
    assert "another player's" in (await wat.click_button(hit, "Apply")).error_text
    apply_result = await brynn.click_button(hit, "Apply")
    assert "13 → 8" in apply_result and "already" in (await gm.click_button(hit, "Apply")).error_text
    await gm.click_button(apply_result, "Undo")
    assert "13/13" in await brynn("sheet show")


async def test_morale_is_one_check(gm, brynn):
    assert "They hold" in await gm("morale", "7", faces=[3, 4])
    morale_result = await brynn("morale", "8 -1 # the porters", faces=[4, 4])
    assert morale_result.assert_contains("Morale 7", "They break") and not morale_result.is_ephemeral
    assert "They hold" in await gm("morale", "12") and "They break" in await gm("morale", "2")
    assert "2 to 12" in (await gm("morale", "13")).error_text


@pytest.mark.parametrize("input_method", ["name", "stats", "form", "file"])
async def test_a_stat_line_makes_an_npc_that_fights(gm, brynn, input_method):
    if input_method == "name":
        await gm("sheet create", f"{HAG_STAT_LINE} npc")
    elif input_method == "stats":
        await gm("sheet create", "Bog Hag", stats=HAG_STAT_LINE.partition(": ")[2], npc=True)
    elif input_method == "form":
        await gm.click_button(await gm.submit_modal(await gm("sheet import"), HAG_STAT_LINE), "Save")
    else:
        await gm.click_button(await gm("sheet import", ("hag.txt", HAG_STAT_LINE.encode())), "Save")
    await gm("sheet set", "ac 2", character="Bog Hag")
    assert "Bog Hag" in await gm.get_autocomplete_choices("fight", "foes", "bog")
    assert (await gm("fight", "2 bog hags")).assert_contains(
        "AC 2 [17]", "morale 9", "2 × claw (1d4 + paralysis), +3", "2: 14"
    )


async def test_a_servers_npc_comes_before_the_packs_monster(gm, brynn):
    await gm("sheet create", "Ogre", stats="level 2, str 16, hp 9, ac 7, axe 1d8", npc=True)
    assert (await gm("fight", "ogre")).assert_contains("AC 7 [12]", "9 hp", "axe (1d8+2), +3 to hit")


@pytest.mark.real_worker
async def test_the_odds_of_a_fight_are_the_gms_alone(gm, brynn, wat):
    odds = await gm("odds", "fight 2 goblins; wight")
    assert odds.is_ephemeral and odds.has_chart
    assert odds.assert_contains(
        "The party wins", "Someone dies", "Everyone is lost", "±", "energy drain", "silver or magic"
    )
    assert "Only a GM" in (await brynn("odds", "fight 2 goblins")).error_text


@pytest.mark.parametrize("seed", range(2))
async def test_undo_restores_everything_and_hit_points_follow_the_log(server, gm, brynn, seed):
    def load_snapshot(db):
        rows = [
            db.execute(text(f"SELECT {query_tail}")).all() for query_tail in ("sheet FROM characters", "* FROM effects")
        ]
        ((card, state),) = db.execute(text("SELECT card, state FROM fights"))
        return rows, card, TypeAdapter(FightState).validate_json(state)

    rng, read_snapshot, history = random.Random(seed), partial(server.env.bot.database.read, load_snapshot), []
    await brynn("sheet set", "hp 900/900")
    card = get_card(await gm("fight", "Troll: AC 9, HD 9, hp 900, Att 2 × claw (1d6), ML 12"))
    actions = [
        lambda: brynn.click_button(card, "Attack"),
        lambda: brynn("attack", "troll"),
        lambda: gm.click_button(card, "Foes attack"),
        lambda: gm.click_button(card, "Next round"),
        lambda: gm("attack", "Brynn", character="Troll"),
        lambda: gm("effect", f"{rng.choice(['Brynn', 'troll'])} held {rng.randint(1, 2)} rounds"),
    ]
    for _ in range(30):
        if history and rng.random() < 0.35:
            await gm.click_button(card, "Undo")
            assert await read_snapshot() == history.pop()
        else:
            snapshot, last_undo_id = await read_snapshot(), _get_undo_custom_id(card)
            await rng.choice(actions)()
            history += [snapshot] if _get_undo_custom_id(get_card(await gm("fight", "show"))) != last_undo_id else []
        card = get_card(await gm("fight", "show"))

    expected_hp = {"Brynn": 900, "Troll": 900}
    rolls = json.loads((await gm("log export", hidden=True)).files[0][1])["rolls"]
    for roll in rolls:
        if roll["kind"] == "attack" and not roll["label"].endswith("undone"):
            expected_hp[roll["rival_name"]] -= roll["result"]["damage"]
    assert any(roll["label"].endswith("undone") for roll in rolls)
    assert f"Brynn {expected_hp['Brynn']}/900" in card and (await read_snapshot())[2].foes[0].hp == expected_hp["Troll"]


def _get_undo_custom_id(card):
    return next(
        component["custom_id"]
        for component in walk_components(card.public_message.components)
        if component.get("label") == "Undo"
    )


async def test_a_name_cannot_format_the_card_or_ping(gm, newcomer):
    await newcomer("sheet create", '"**@here"', stats="str 9, hp 9, ac 9, axe 1d6")
    card = get_card(await gm("fight", "Bad@everyone (2): AC 9, HD 9, Att @bite (1d2)"))
    await newcomer.click_button(card, "Attack")
    await gm.click_button(card, "Foes attack")
    for result in (
        card,
        await gm("effect", "foes @cursed"),
        await gm.click_button(card, "Foes"),
        await gm.click_button(card, "End"),
    ):
        assert "\\@" in result.markdown and not re.search(r"(?<!\\)@", result.markdown)


async def test_an_npcs_spell_shows_only_its_damage_and_can_be_undone(gm, wat):
    await gm("sheet create", "Evil Bob", stats="magic-user 3, S9 I9 W9 D9 C9 Ch9, hp 10, ac 9", npc=True)
    card = await start_fight(gm, GOBLINS)
    assert (await gm("cast", "magic missile Wat", character="Evil Bob", faces=[1])).is_ephemeral
    log = await wat("log recent")
    for result in (card, log):
        assert "Wat takes 2" in result and "Missile" not in result and "Bob" not in result
    await gm.click_button(card, "Undo")
    assert "Wat 4/4" in card and "takes 2" not in card


async def test_foes_cannot_be_turned_in_secret(gm, cleric):
    await start_fight(gm, "2 skeletons; goblin", [4] * 3)
    assert "cannot be hidden" in (await cleric("turn", "skeletons secret")).error_text
    assert "turn undead of 3 HD" in (await cleric("turn", "3 secret")).ephemeral_text


@pytest.fixture
async def pending_blast_card(gm, ysolde):
    """Return the card of a fight in which a fire ball has been cast and the foes have not yet saved."""
    card = await start_fight(gm, "Ogre: AC 5, HD 4+1, hp 40, Att club (1d10), ML 12")
    await ysolde("cast", "fire ball scroll", faces=[2, 2, 2])
    return card


async def test_only_its_own_call_settles_a_waiting_spell(gm, pending_blast_card):
    await gm("call", "save spells damage 2d6", who="foes", faces=[3, 3, 1])
    await gm("call", "save breath damage 6", who="foes", faces=[1])
    assert "Foes save" in pending_blast_card.button_labels
    await gm("call", "save spells damage 6", who="foes", faces=[1])
    assert "Foes save" not in pending_blast_card.button_labels


@pytest.mark.parametrize(("button_label", "faces"), [("Next round", [6, 1]), ("End", [])])
async def test_a_spell_that_was_never_applied_is_told_of(gm, pending_blast_card, button_label, faces):
    next_card = get_card(await gm.click_button(pending_blast_card, button_label, faces=faces))
    assert "Ysolde's Fire Ball, for 6, was applied to no foe" in next_card
    await gm.click_button(next_card, "Undo")
    assert "Foes save" in pending_blast_card.button_labels


async def test_an_npc_keeps_its_lair(gm, brynn):
    await gm("sheet create", "Mudman", stats="AC 6, HD 1, hp 4, Att spear (1d6), NA 1d4 (2d10), TT R (C)", npc=True)
    card = await start_fight(gm, "mudmen lair", [1, 2])
    await gm("hp", "=0 foes")
    assert "3 x R + C" in await gm.click_button(get_card(await gm.click_button(card, "End")), "Treasure")
