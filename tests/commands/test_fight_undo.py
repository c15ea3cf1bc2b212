"""Test Undo in a fight, and how the card follows changes that are made outside it."""

from itertools import permutations

import pytest

from tests.commands.fighting import get_card, start_fight

OGRE_STAT_LINE = "Ogre: AC 5, HD 4+1, hp 20, Att club (1d10), ML 12"


@pytest.fixture
async def card(gm, brynn, wat):
    """Return the card of a fight in which an ogre has hit Brynn for 3 damage."""
    card = await start_fight(gm, OGRE_STAT_LINE)
    await gm("attack", "Brynn", character="Ogre", faces=[19, 3])
    return card


async def test_undo_takes_back_a_calls_damage_before_the_hit(gm, brynn, card):
    call = await gm("call", "save breath damage 1d6", faces=[6])
    await brynn.click_button(call, "Roll", faces=[1])
    assert card.assert_contains("Brynn 4/13", "Brynn takes 6")
    await gm.click_button(card, "Undo")
    assert card.assert_contains("Brynn 10/13", "Ogre hits Brynn") and "takes 6" not in card
    await gm.click_button(card, "Undo")
    assert "Brynn 13/13" in card


async def test_undo_takes_back_hp_before_the_hit(gm, brynn, card):
    await brynn("hp", "=0")
    await gm.click_button(card, "Undo")
    assert card.assert_contains("Brynn 10/13", "Ogre hits Brynn")


async def test_hp_undone_by_its_own_button_is_no_longer_a_step(gm, brynn, card):
    await brynn.click_button(await brynn("hp", "-2"), "Undo")
    assert "Brynn 10/13" in card and "takes 2" not in card
    await gm.click_button(card, "Undo")
    assert "Brynn 13/13" in card


async def test_hp_has_undo_outside_a_fight(gm, brynn):
    await brynn.click_button(await brynn("hp", "-2"), "Undo")
    assert "13/13" in await gm("party show")


async def test_undo_leaves_hit_points_that_were_set_since(gm, brynn, card):
    await brynn("sheet set", "hp 1/13")
    assert "have changed since" in (await gm.click_button(card, "Undo")).ephemeral_text
    assert "Brynn 1/13" in card and "Ogre hits" not in card


async def test_undoing_the_end_keeps_later_effects(gm, brynn, card):
    await brynn("effect", "Brynn blessed 3 turns")
    end_card = get_card(await gm.click_button(card, "End"))
    await brynn("effect", "Brynn poisoned")
    await gm.click_button(end_card, "Undo")
    assert "(blessed 3 turns, poisoned)" in card


@pytest.mark.parametrize("command", ["forget", "sheet delete", "party remove"])
async def test_the_card_drops_whoever_leaves(brynn, card, command):
    if command == "forget":
        await brynn.click_button(await brynn("forget"), "Delete my data")
    else:
        await brynn(command, "Brynn")
    assert "10/13" not in card and "Wat" in card


async def test_the_same_change_twice_is_told_twice(gm, brynn, card):
    for _ in range(2):
        await brynn("hp", "-2")
    assert card.text.count("Brynn takes 2") == 2
    for _ in range(2):
        await gm("hp", "-1 party")
    assert card.text.count("Brynn, Wat take 1") == 2 and "Brynn 4/13" in card


async def test_the_card_follows_an_import(gm, brynn):
    export_file = (await brynn("sheet export")).files[0]
    card = await start_fight(gm, OGRE_STAT_LINE)
    await brynn("hp", "-9")
    await brynn.click_button(await brynn("sheet import", export_file), "Replace")
    assert "Brynn 13/13" in card


async def test_the_card_takes_in_whoever_arrives(server, gm, wat, newcomer, card):
    await newcomer("sheet create", "Newbie", stats="hp 5, ac 5")
    assert "Newbie 5/5" in card
    await wat("sheet set", "dead")
    assert "Wat" not in card
    await wat("sheet set", "not dead", character="Wat")
    assert "Wat 4/4" in card
    other_member = server.add_member("Stranger")
    await other_member.with_channel(server.create_channel())("sheet create", "Rollo", stats="str 9, hp 6")
    await other_member("check", "str")
    assert "Rollo 6/6" in card


async def test_undo_moves_hit_points_back_whatever_came_between(gm, brynn, wat):
    card = await start_fight(gm, OGRE_STAT_LINE)
    call = await gm("call", "save breath damage 1d6", faces=[2])
    await brynn.click_button(call, "Roll", faces=[1])
    await gm("attack", "Brynn", character="Ogre", faces=[19, 3])
    await wat.click_button(call, "Roll", faces=[20])
    assert not (await gm.click_button(card, "Undo")).ephemeral_text and card.assert_contains("Brynn 10/13", "Wat 4/4")
    assert not (await gm.click_button(card, "Undo")).ephemeral_text and "Brynn 13/13" in card


@pytest.mark.parametrize("command", ["sheet set", "sheet import"])
async def test_its_own_button_also_leaves_hit_points_that_were_set_since(brynn, command):
    await brynn("hp", "=5")
    export_file = (await brynn("sheet export")).files[0]
    damage_result = await brynn("hp", "-2")
    if command == "sheet set":
        await brynn("sheet set", "hp 5/13")
    else:
        await brynn.click_button(await brynn("sheet import", export_file), "Replace")
    assert "have changed since" in await brynn.click_button(damage_result, "Undo")
    assert "5/13" in await brynn("party show")


async def test_undoing_a_killing_blow_says_how_to_raise_the_dead(gm, wat, card):
    await gm("attack", "Wat", character="Ogre", faces=[19, 9])
    await wat("sheet set", "dead")
    assert "/sheet set not dead character:Wat" in (await gm.click_button(card, "Undo")).ephemeral_text
    await wat("sheet set", "not dead", character="Wat")
    assert "Wat 4/4" in card
    damage_result = await wat("hp", "-9")
    await wat.click_button(damage_result, "Dead")
    assert "Wat is dead. To raise them" in await wat.click_button(damage_result, "Undo")


async def test_every_undo_marks_the_log(gm, brynn):
    await brynn.click_button(await brynn("hp", "-2"), "Undo")
    assert "Brynn takes 2 · undone" in await brynn("log recent")
    hit = await gm("attack", "Brynn 1d6", faces=[19, 3])
    for _ in range(2):
        await gm.click_button(await gm.click_button(hit, "Apply"), "Undo")
    log = await brynn("log recent")
    assert log.text.count("Brynn takes 3 · undone") == 2 and "undone · undone" not in log


async def test_a_calls_damage_stays_undone_when_its_caller_is_forgotten(gm, brynn, wat, card):
    call = await gm("call", "save breath damage 1d6", faces=[2])
    await brynn.click_button(call, "Roll", faces=[1])
    await gm.click_button(card, "Undo")
    await gm.click_button(await gm("forget"), "Delete my data")
    await wat.click_button(call, "Roll", faces=[1])
    assert "Wat 4/4" in card


@pytest.mark.parametrize(
    "changes",
    [("-4", "+4"), ("-4", "max"), ("-4", "+2", "+2"), ("-4", "+4", "-4"), ("-9", "=8", "-6"), ("-6", "+4", "-11")],
)
async def test_undoing_every_change_in_any_order_loses_nothing(gm, brynn, changes):
    for order in permutations(range(len(changes))):
        results = [await brynn("hp", change) for change in changes]
        for index in order:
            await brynn.click_button(results[index], "Undo")
        assert "HP 13/13" in await gm("party show"), order


async def test_undoing_a_cure_stops_at_0_and_the_later_wound_gives_back_only_what_it_took(gm, brynn):
    _, cure, wound = [await brynn("hp", change) for change in ("-4", "+4", "-11")]
    await brynn.click_button(cure, "Undo")
    assert "0/13" in await gm("party show")
    await brynn.click_button(wound, "Undo")
    assert "9/13" in await gm("party show")


async def test_a_cure_is_held_to_the_most_there_was_before_a_level(newcomer):
    await newcomer("sheet create", "Grom fighter", stats="CON 10, hp 8, xp 2000")
    damage_result, cure = await newcomer("hp", "-4"), await newcomer("hp", "+4")
    await newcomer.click_button(await newcomer("sheet show"), "Level up", faces=[5])
    for result in (damage_result, cure):
        await newcomer.click_button(result, "Undo")
    assert "HP 13/13" in await newcomer("party show")


async def test_a_hit_that_has_been_healed_can_be_undone_and_so_can_the_rest(gm, brynn, card):
    rest = await brynn("rest", "day", faces=[3])
    assert "have changed since" in (await gm.click_button(card, "Undo")).ephemeral_text and "Ogre hits" not in card
    await brynn.click_button(rest, "Undo")
    assert "Brynn 13/13" in card


@pytest.mark.parametrize(("input_text", "expected_hp"), [("=5", "5/13"), ("max", "13/13")])
async def test_hp_that_is_written_in_counts_as_set_by_hand(gm, brynn, input_text, expected_hp):
    damage_result = await brynn("hp", "-4")
    await brynn("hp", input_text)
    assert "have changed since" in await brynn.click_button(damage_result, "Undo") and expected_hp in await gm(
        "party show"
    )


async def test_hp_that_was_written_in_and_undone_holds_nothing_back(gm, brynn):
    damage_result = await brynn("hp", "-4")
    await brynn.click_button(await brynn("hp", "=5"), "Undo")
    assert "have changed since" not in await brynn.click_button(damage_result, "Undo") and "13/13" in await gm(
        "party show"
    )


async def test_undoing_apply_leaves_the_attack_standing_in_the_log(brynn, wat):
    hit = await wat("attack", "Brynn 1d6", faces=[19, 3])
    await brynn.click_button(await brynn.click_button(hit, "Apply"), "Undo")
    log = await brynn("log recent")
    assert "Brynn takes" in log and log.text.count("undone") == 1


async def test_undo_says_what_it_put_back_and_speaks_only_of_dice_that_were_rolled(gm, brynn, wat):
    undo_result = await brynn.click_button(await brynn("hp", "-4"), "Undo")
    assert "HP 13/13 (was HP 9/13)" in undo_result and "dice" not in undo_result
    undo_result = await gm.click_button(await gm("hp", "-1d2 party", faces=[1, 2]), "Undo")
    assert undo_result.assert_contains(
        "Brynn · HP 13/13 (was HP 12/13)", "Wat · HP 4/4 (was HP 2/4)", "The dice stay in the log"
    )
    await gm("effect", "Brynn blessed 2 turns")
    assert "Back: blessed 2 turns" in await gm.click_button(await gm("rest", "night"), "Undo")


async def test_undo_tells_the_table_nothing_from_an_npcs_sheet(gm, brynn):
    damage_result = await brynn("hp", "-4")
    await gm("sheet set", "npc", character="Brynn")
    await gm("hp", "-2 Brynn")
    assert "HP" not in await gm.click_button(damage_result, "Undo")
