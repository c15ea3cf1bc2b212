"""Test how delves, treasure and play-by-post interact with fights."""

import re

import pytest

from tests.commands.test_play_by_post import get_mentioned_user_ids

GOBLIN_SURPRISE_FACES = [1, 1, 3, 4, 2, 5, 3, 3, 3]


@pytest.fixture
async def delve(gm, brynn):
    """Start a delve that checks for wandering monsters every turn, and return its card."""
    await gm("table add", "Crypt", entries="2 goblins; Bog Hag")
    return await gm("delve", "crypt every turn")


async def start_overdue_delve(gm):
    """Start a delve, advance it until a rest is overdue, and return its card."""
    delve = await gm("delve", "none")
    for _ in range(6):
        await gm.click_button(delve, "Next turn")
    return delve


async def test_a_wanderer_is_one_click_from_a_fight_that_takes_a_turn(gm, brynn, delve):
    await brynn("effect", "Brynn blessed 3 turns")
    encounter = await gm.click_button(delve, "Next turn", faces=GOBLIN_SURPRISE_FACES)
    fight = await gm.click_button(encounter, "Fight")
    assert fight.assert_contains("the party is surprised", "70 ft", "Goblins 1") and "2 Goblins" in fight.ephemeral_text
    assert "started already" in (await gm.click_button(encounter, "Fight")).error_text
    end_result = await gm.click_button(fight, "End", faces=[1, 1, 3, 4, 5, 5, 3, 3, 3])
    assert (
        end_result.assert_contains("The fight is over", "Turn 2") and "2 Goblins · 70 ft\n" in end_result.ephemeral_text
    )
    assert delve.assert_contains("Turn 2", "Blessed (Brynn): 1 turn")
    end_message = next(message for message in end_result.messages if "fight is over" in str(message.components))
    await gm.actor.click(end_message, label="Undo")
    assert "Turn 1" in end_result and "Blessed (Brynn): 2 turns" in end_result


async def test_wanderers_join_a_fight_and_may_be_the_servers_own(gm, delve):
    await gm("sheet create", "Bog Hag", stats="hp 12, ac 5, claw 1d6", npc=True)
    fight = await gm("fight", "ogre")
    await gm.click_button(await gm.click_button(delve, "Next turn", faces=[1, 2, 3, 4, 5, 5, 3, 3, 3]), "Fight")
    assert fight.assert_contains("Ogre", "Bog Hag")


async def test_effects_run_down_with_turns_and_come_back_with_undo(gm, brynn, wat):
    delve = await gm("delve", "none")
    await gm("effect", "party blessed 2 turns")
    await gm("effect", "Wat cursed")
    assert delve.assert_contains("Blessed (Brynn, Wat): 2 turns", "Cursed (Wat)")
    await gm.click_button(delve, "Next turn")
    await gm.click_button(delve, "Rest")
    assert delve.assert_contains("Blessed (Brynn, Wat) has ended", "Cursed (Wat)")
    await gm.click_button(delve, "Undo")
    assert delve.assert_contains("Blessed (Brynn, Wat): 1 turn", "Cursed (Wat)")


async def test_an_overdue_rest_costs_one_to_hit_and_damage_until_the_party_rests(gm, brynn):
    async def roll_damage():
        return int(re.search(r"(\d+) damage", (await brynn("attack", "9", faces=[15, 4])).text)[1])

    rested_damage, delve = await roll_damage(), await start_overdue_delve(gm)
    assert "A rest is overdue: -1 to hit and damage" in delve
    assert await roll_damage() == rested_damage - 1 and "-1 penalty" in await brynn("attack", "9")
    assert "-1" not in await gm("attack", "9 1d6", faces=[15, 4]), "monsters are not tired"
    await gm("settings", rest_penalty=False)
    assert await roll_damage() == rested_damage and "to hit" not in await gm("delve", "show")
    await gm("settings", rest_penalty=True)
    await gm.click_button(delve, "Rest")
    assert await roll_damage() == rested_damage


async def test_the_penalty_holds_in_a_fight(gm, brynn):
    await start_overdue_delve(gm)
    fight = await gm("fight", "ogre")
    await brynn.click_button(fight, "Attack", faces=[15, 4])
    assert fight.assert_contains("A rest is overdue", "-1 penalty", "for 5")
    await gm("settings", rest_penalty=False)
    assert "for 6" in await brynn("attack", "ogre", faces=[15, 4])


async def test_the_end_of_a_fight_offers_what_the_foes_carried_once(gm, brynn):
    fight = await gm("fight", "3 goblins")
    await gm("hp", "-9 goblins 1-2")
    await gm("effect", "goblin 3 fled")
    end_result = await gm.click_button(fight, "End")
    assert "Only a GM" in (await brynn.click_button(end_result, "Treasure")).error_text
    hoard = await gm.click_button(end_result, "Treasure", faces=[1, 2, 3, 4])
    assert hoard.is_ephemeral and hoard.assert_contains("2 x R", "10 ep", "/treasure C")
    assert "10 ep" in await gm.click_button(end_result, "Treasure")
    assert "Brynn +10 ep" in await gm.click_button(hoard, "Share out")


async def test_in_their_lair_it_offers_their_hoard(gm, brynn):
    fight = await gm("fight", "1 goblin lair")
    await gm("hp", "-9 goblin")
    hoard = await gm.click_button(
        await gm.click_button(fight, "End"), "Treasure", faces=[1, 2, 1, 99, 99, 99, 99, 99, 4]
    )
    assert hoard.assert_contains("R + C", "3 ep, 4,000 cp") and "lair" not in hoard


async def test_a_nudge_and_a_recap_know_who_is_left_in_a_round(gm, brynn, wat, ysolde):
    fight = await gm("fight", "hill giant")
    await brynn.click_button(fight, "Pass")
    assert "Only a GM" in (await brynn.click_button(fight, "Nudge")).error_text
    nudge = await gm.click_button(fight, "Nudge")
    assert get_mentioned_user_ids(nudge) == {wat.actor.id, ysolde.actor.id} and "Wat, Ysolde to act" in nudge
    assert "just been nudged" in (await gm.click_button(fight, "Nudge")).error_text
    assert "Nothing is waiting" in await brynn("recap")
    recap = await wat("recap")
    assert "Round 1 · Wat to act" in recap and "hit points" not in recap
    assert "Wat hits" in (await wat.click_button(recap, "Attack", faces=[20, 1])).ephemeral_text
    assert fight.assert_contains("Wat hits", "To act: the foes, Ysolde")
    assert "already acted" in (await wat.click_button(nudge, "Attack")).ephemeral_text
    await ysolde.click_button(fight, "Pass")
    gm_recap = await gm("recap")
    assert "Round 1 · the party has acted" in gm_recap and "hit points" not in gm_recap


async def test_the_fight_button_of_an_undone_turn_starts_no_other_fight(gm, brynn):
    await gm("table add", "Crypt", entries="goblin x5; troll x2")
    delve = await gm("delve", "crypt every turn")
    goblin_encounter = await gm.click_button(delve, "Next turn", faces=[1, 1, 3, 4, 2, 5, 3, 3, 3])
    await gm.click_button(delve, "Undo")
    await gm.click_button(delve, "Next turn", faces=[1, 2, 3, 4, 2, 5, 3, 3, 3])
    assert "no longer the latest" in (await gm.click_button(goblin_encounter, "Fight")).error_text
    assert "Troll" in await gm.click_button(await gm.click_button(delve, "Peek"), "Fight")


async def undo_fight_end(gm, end_result):
    """Click Undo on the fight summary in `end_result`, and return the response to `/fight show`."""
    end_message = next(message for message in end_result.messages if "fight is over" in str(message.components))
    await gm.actor.click(end_message, label="Undo")
    return await gm("fight", "show")


async def test_a_fight_that_ends_twice_gives_its_treasure_once(gm, brynn):
    fight = await gm("fight", "2 goblins")
    await gm("hp", "-9 goblin 1")
    end_result = await gm.click_button(fight, "End")
    await gm.click_button(await gm.click_button(end_result, "Treasure", faces=[1, 2]), "Share out")
    end_result = await gm.click_button(await undo_fight_end(gm, end_result), "End")
    assert "already" in (await gm.click_button(await gm.click_button(end_result, "Treasure"), "Share out")).error_text
    fight = await undo_fight_end(gm, end_result)
    await gm("hp", "-9 goblin 2")
    assert "Undo that share-out" in (await gm.click_button(await gm.click_button(fight, "End"), "Treasure")).error_text
    assert "3 ep" in await brynn("gear", "show")


async def test_unshared_treasure_is_rolled_again_if_more_foes_fall(gm, brynn):
    fight = await gm("fight", "2 goblins")
    await gm("hp", "-9 goblin 1")
    end_result = await gm.click_button(fight, "End")
    first_hoard = await gm.click_button(end_result, "Treasure", faces=[1, 2])
    fight = await undo_fight_end(gm, end_result)
    await gm("hp", "-9 goblin 2")
    second_hoard = await gm.click_button(await gm.click_button(fight, "End"), "Treasure", faces=[1, 2, 3, 4])
    assert "rolled again" in (await gm.click_button(first_hoard, "Share out")).error_text
    assert "Brynn +10 ep" in await gm.click_button(second_hoard, "Share out")


async def test_a_fight_takes_one_turn_however_often_it_ends(gm, brynn):
    await brynn("gear", "+1 torch")
    delve = await gm("delve", "none")
    end_result = await gm.click_button(await gm("fight", "ogre"), "End")
    await brynn.click_button(delve, "Light")
    fight = await undo_fight_end(gm, end_result)
    assert (await gm("delve", "show")).assert_contains("Turn 0", "Torch (Brynn): 6 turns")
    await gm.click_button(fight, "End")
    delve = await gm("delve", "show")
    assert delve.assert_contains("Turn 1", "Torch (Brynn): 5 turns")
    await gm.click_button(delve, "Undo")
    await gm.click_button(delve, "Undo")
    assert delve.assert_contains("Turn 0", "No light") and "Torch" in await brynn("gear", "show")


async def test_a_fight_is_not_resumed_once_later_turns_have_passed(gm, brynn):
    await gm("delve", "none")
    end_result = await gm.click_button(await gm("fight", "ogre"), "End")
    delve = await gm("delve", "show")
    await gm.click_button(delve, "Next turn")
    assert "Ogre" not in await undo_fight_end(gm, end_result) and "Turn 2" in delve
    await gm.click_button(delve, "Undo")
    assert "Ogre" in await undo_fight_end(gm, end_result) and "Turn 0" in delve


async def test_undoing_a_fights_turn_gives_it_back_to_effects(gm, brynn):
    delve = await gm("delve", "none")
    await gm("effect", "Brynn blessed 3 turns")
    await gm.click_button(await gm("fight", "ogre"), "End")
    await gm.click_button(delve, "Undo")
    assert delve.assert_contains("Turn 0", "Blessed (Brynn): 3 turns")


async def test_undoing_a_turn_leaves_effects_that_have_changed_since(gm, brynn):
    delve = await gm("delve", "none")
    for effect in ("blessed 3 turns", "poisoned 5 turns", "shielded 2 turns"):
        await gm("effect", f"Brynn {effect}")
    await gm.click_button(delve, "Next turn")
    await gm("effect", "Brynn blessed 12 turns")
    await gm("effect", "end poisoned")
    await gm.click_button(delve, "Undo")
    assert delve.assert_contains("Blessed (Brynn): 12 turns", "Shielded (Brynn): 2 turns") and "Poisoned" not in delve
