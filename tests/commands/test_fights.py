"""Test fights that are played through the buttons on their card."""

import json
import random
from functools import partial

import pytest

from engine.roll_log.verification import verify_export
from tests.commands.fighting import FOES_FIRST, TIE, get_card, start_fight, start_next_round
from tests.support.reference_fight import FIGHTERS, ReferenceFight, format_stat_line, parse_roster_hit_points

GOBLINS_STAT_LINE = "Goblin (4): AC 6, HD 1-1, hp 5, Att weapon (1d6), ML 7"


@pytest.mark.parametrize("initiative", ["side", "individual"])
@pytest.mark.parametrize("rule", ["classic", "break21", "target20"])
async def test_five_rounds_match_a_fight_worked_out_on_paper(server, gm, rule, initiative):
    reference = ReferenceFight(rule, initiative == "individual", partial(random.Random(rule + initiative).randint, 1))
    await gm("settings", attack_rule=rule, initiative=initiative)
    players = {name: server.add_member(name) for name in FIGHTERS}
    for name, fighter in FIGHTERS.items():
        await players[name]("sheet create", name, stats=format_stat_line(fighter))

    expected_heading, click_count = reference.roll_initiative(), 0
    card = get_card(await gm("fight", "6 goblins; ogre", faces=reference.pop_faces()))
    for round_number in range(1, 6):
        assert card.assert_contains(f"Round {round_number}", *expected_heading) and reference.find_first_living_foe()
        expected_events = []
        for name, player in players.items():
            if reference.find_first_living_foe():
                expected_events.append(reference.resolve_attack(name, reference.find_first_living_foe()))
                await player.click_button(card, "Attack", faces=reference.pop_faces())
        if reference.roll_morale():
            morale_prompt = await gm.click_button(card, "Foes attack", faces=reference.pop_faces())
            expected_events += reference.resolve_foe_attacks()
            await gm.click_button(morale_prompt, "Fight on", faces=reference.pop_faces())
            click_count += 1
        else:
            expected_events += reference.resolve_foe_attacks()
            await gm.click_button(card, "Foes attack", faces=reference.pop_faces())
        assert card.assert_contains(
            *expected_events, *(f"{name} {fighter['hp']}/" for name, fighter in reference.party.items())
        )
        if round_number < 5:
            expected_heading = reference.roll_initiative()
            card = await start_next_round(gm, card, reference.pop_faces())
        click_count += 2

    assert (
        parse_roster_hit_points((await gm.click_button(card, "Foes")).ephemeral_text)
        == reference.list_goblin_hit_points()
    )
    assert f"{reference.calculate_xp()} XP banked" in get_card(await gm.click_button(card, "End"))
    assert click_count <= 12


async def test_the_gm_is_shown_what_was_read_and_the_table_only_the_card(gm, brynn):
    start_result = await gm("fight", "Bog Hag: AC 5 [14], HD 3+1* (17hp), Att 2 × claw (1d4), ML 9; wight")
    assert start_result.result.response.ephemeral
    assert all(
        expected in start_result.ephemeral_text
        for expected in ("17 hp", "morale 9", "2 × claw", "Only silver or magic")
    )
    card = get_card(start_result)
    assert card.assert_contains("Round 1", "Brynn 13/13", "Bog Hag · AC 5 [14]", "To act: the foes, Brynn")
    assert card.button_labels == ["Attack", "Pass", "Foes attack", "Next round", "Nudge", "Foes", "Undo", "End"]
    assert await gm.get_autocomplete_choices("fight", "foes", "6 goblins; 2 owl") == [
        "6 goblins; 2 owl",
        "6 goblins; 2 Owl Bear",
    ]


async def test_a_click_attacks_with_every_character_and_remembers_weapon_and_target(gm, wat):
    await wat("sheet create", "Hob", stats="str 10, hp 5, ac 7, club 1d4 (2 attacks), retainer")
    await wat("sheet create", "Pip", stats="str 10, hp 2, ac 9, retainer")
    card = await start_fight(gm, GOBLINS_STAT_LINE)
    assert "Wat hits Goblin 3 for 2" in await wat("attack", "goblin 3 sling +1", faces=[10, 2])
    assert "has acted already" in await wat("attack", "goblins sling", faces=[1])
    assert "Pip has no weapon" in (await wat.click_button(card, "Attack", faces=[2, 3])).ephemeral_text
    assert "already acted" in (await wat.click_button(card, "Attack")).ephemeral_text
    await wat.click_button(card, "Pass")
    assert card.assert_contains("Pip passes", "Goblins 1, 2, 4 · Goblin 3 (hurt)", "To act: the foes")

    previous_card, card = card, await start_next_round(gm, card)
    await wat.click_button(card, "Attack", faces=[2, 2, 15, 3])
    assert card.assert_contains("Wat hits Goblin 3 for 3. Down.", "sling") and previous_card.button_labels == []
    card = await start_next_round(gm, card)
    await wat.select_option(card, "Goblin 4", faces=[1])
    assert "Wat misses Goblin 4" in card


async def test_foes_attack_the_front_rank_so_many_at_a_time(gm, brynn, wat, ysolde):
    assert "Did you mean Brynn" in (await wat("party front", "Wat, Brinn")).error_text
    assert "In front: Wat, Ysolde" in await wat("party front", "Wat, Ysolde")
    card = await start_fight(gm, f"{GOBLINS_STAT_LINE}; 3 at a time", initiative=FOES_FIRST)
    await gm.click_button(card, "Foes attack", faces=[20, 6, 2, 2])
    assert card.assert_contains("Goblin 1 hits Wat for 6. Down.", "Goblin 3 misses Ysolde", "Wat down")
    assert "No foe is left to act" in (await gm.click_button(card, "Foes attack")).ephemeral_text
    assert "Wat is down" in (await wat.click_button(card, "Attack")).ephemeral_text
    assert "HP 0/4" in await wat("sheet show")


async def test_on_a_tie_the_fallen_still_strike(gm, wat):
    card = await start_fight(gm, "ogre", [8] * 4, TIE)
    await gm.click_button(card, "Foes attack", faces=[20, 10])
    await wat.click_button(card, "Attack", faces=[20, 4])
    assert card.assert_contains("both sides at once", "Wat down", "Wat hits Ogre for 4")


async def test_a_surprised_side_loses_a_round(gm, brynn):
    card = await start_fight(gm, f"{GOBLINS_STAT_LINE}; surprised", initiative=[])
    assert "surprised" in (await gm.click_button(card, "Foes attack")).ephemeral_text
    card = await start_next_round(gm, card)
    assert "Initiative: party 6, foes 1" in card
    await gm.click_button(card, "End")
    card = await start_fight(gm, "party surprised, goblin", [4], [])
    assert "surprised" in (await brynn.click_button(card, "Attack")).ephemeral_text


async def test_morale_is_secret_and_flight_is_the_gms_choice(server, gm, brynn):
    card = await start_fight(gm, GOBLINS_STAT_LINE)
    await brynn.click_button(card, "Attack", faces=[20, 8])
    original_components = card.public_message.components
    morale_prompt = await gm.click_button(card, "Foes attack", faces=[4, 4])
    assert (
        morale_prompt.is_ephemeral
        and "Goblins (7)" in morale_prompt
        and card.public_message.components == original_components
    )
    assert "Morale breaks" in await gm.click_button(card, "Foes attack")
    assert "morale" in await gm("log recent") and "morale" not in await brynn("log recent")
    await gm.click_button(morale_prompt, "Flee")
    assert card.assert_contains("Fled: Goblins 2-4", "No foe is left")
    assert get_card(await gm.click_button(card, "End")).assert_contains(
        "Slain: Goblin 1", "Put to flight: Goblins 2-4", "20 XP"
    )
    assert "20" in await gm("xp", "0")


async def test_no_route_shows_a_player_a_foes_hit_points_or_morale(gm, brynn):
    await gm("sheet create", "Lich", stats="AC 3, HD 9, hp 7717, Att touch (1d4), ML 11", npc=True)
    card = await start_fight(
        gm, "lich; Wyrm: AC 2, HD 8, hp 7717, Att bite (1d4) or breath (current hp), ML 11; goblin", [1]
    )
    await brynn("attack", "goblin +9", faces=[19, 8])
    assert "7717" in (await gm("attack", "Brynn breath", character="Wyrm")).error_text
    assert (await gm("hp", "=7716 lich")).is_ephemeral and (await gm("morale", "11")).is_ephemeral
    await gm.click_button(card, "Foes attack", faces=[1, 1, 2, 2])
    player_results = [
        await brynn("attack", "lich"),
        await brynn("hp", "=9999 lich"),
        await brynn("hp", "-1", character="Wyrm"),
        await brynn("attack", "Brynn breath", character="Wyrm"),
        await brynn("odds", "fight lich"),
        await brynn("sheet show", "Lich"),
        await brynn("fight", "show"),
        await brynn.click_button(card, "Foes"),
        await brynn("log recent"),
        await brynn("log luck"),
    ]
    choices = [
        await brynn.get_autocomplete_choices(*args)
        for args in [("attack", "ac"), ("attack", "character"), ("fight", "foes")]
    ]
    assert choices == [["Lich", "Wyrm"], ["Brynn"], []]
    ((_, export),) = (await brynn("log export")).files
    rolls = [[roll[key] for key in ("name", "label", "inputs", "result")] for roll in json.loads(export)["rolls"]]
    for text in (card.text, *(result.text for result in player_results), json.dumps(rolls)):
        assert "7717" not in text and "7716" not in text and "morale" not in text.lower()
    assert [roll["serial"] for roll in json.loads(export)["rolls"]] == list(range(1, len(rolls) + 1))


async def test_the_export_of_a_whole_fight_verifies(gm, brynn, wat, ysolde):
    await gm("sheet set", "hp 500/500", character="Brynn")
    card = get_card(await gm("fight", "2d4 goblins; wight; green slime"))
    await ysolde("cast", "magic missile wight")
    await brynn("attack", "green slime")
    for _ in range(3):
        await brynn.click_button(card, "Attack")
        await gm.click_button(card, "Foes attack")
        await gm.click_button(card, "Undo")
        card = get_card(await gm("fight", "show"))
        card = get_card(await gm.click_button(card, "Next round"))
    await gm.click_button(card, "End")
    await gm("log reveal")
    gm_report, player_report = [
        verify_export((await member("log export", hidden=member is gm)).files[0][1]) for member in (gm, brynn)
    ]
    assert (
        gm_report.proven_count == player_report.proven_count > 10
        and gm_report.hidden_count > 4
        and not player_report.hidden_count
    )


async def test_undo_goes_back_a_step_at_a_time_as_far_as_the_start(gm, brynn, ysolde):
    first_card = await start_fight(gm, GOBLINS_STAT_LINE)
    initial_text = first_card.text
    await ysolde("cast", "sleep", faces=[1, 1])
    await ysolde("cast", "magic missile goblin 2", faces=[1])
    await gm("attack", "Brynn", character="Goblin 1", faces=[20, 5])
    second_card = await start_next_round(gm, first_card)
    end_card = get_card(await gm.click_button(second_card, "End"))
    await gm.click_button(end_card, "Undo")
    await gm.click_button(second_card, "Undo")
    assert "Taken back" in second_card and second_card.button_labels == [] and "Brynn 8/13" in first_card
    for _ in range(3):
        await gm.click_button(first_card, "Undo")
    assert first_card.text.replace("↩️ 3 steps taken back\n", "") == initial_text
    assert "2 free" in await ysolde("sheet show") and "undone" in await brynn("log recent")
    assert "nothing to take back" in (await gm.click_button(first_card, "Undo")).ephemeral_text


async def test_an_end_whose_xp_was_awarded_stands(gm, brynn):
    card = await start_fight(gm, "goblin", [2])
    await gm("hp", "-9 goblin")
    end_card = get_card(await gm.click_button(card, "End"))
    await gm.click_button(await gm("xp", "0"), "Award")
    assert "has been awarded" in (await gm.click_button(end_card, "Undo")).ephemeral_text
    await start_fight(gm, "goblin", [2])
    assert "another has begun" in (await gm.click_button(end_card, "Undo")).ephemeral_text


async def test_the_card_holds_forty_foes_and_fifteen_characters_and_a_fight_two_hundred(server, gm):
    players = [server.add_member(f"Player {number}") for number in range(15)]
    for number, player in enumerate(players):
        await player("sheet create", f"Sir Wolfram the {number}th", stats="str 12, hp 900, ac 4, sword 1d8")
    card = get_card(await gm("fight", "30 skeletons; 10 zombies"))
    for player in players:
        await player.click_button(card, "Attack")
    assert card.text.count("d20 [") == 15
    next_card = get_card(await gm.click_button(card, "Foes attack"))
    assert next_card.assert_contains("Round 1, continued", "Skeletons", "Everyone has acted") and "…" not in next_card
    assert card.button_labels == [] and "Next round" in next_card.button_labels

    next_card = await start_next_round(gm, next_card)
    assert "at most 200" in (await gm("fight", "161 skeletons")).error_text
    await gm("fight", "160 skeletons")
    next_card = get_card(await gm.click_button(next_card, "Foes attack"))
    assert next_card.assert_contains("attacks hit", "Sir Wolfram the 14th takes") and "…" not in next_card


async def test_forget_leaves_no_name_in_a_fight(gm, brynn, wat):
    card = await start_fight(gm, GOBLINS_STAT_LINE)
    await brynn("attack", "goblin 1 # zebra", faces=[20, 1])
    await brynn.click_button(await brynn("forget"), "Delete my data")
    await wat.click_button(card, "Pass")
    assert "Someone hits Goblin 1" in card and "Brynn" not in card and "zebra" not in card


async def test_a_click_that_crosses_with_next_round_is_last_rounds_attack(server, gm, brynn):
    first_card = await start_fight(gm, GOBLINS_STAT_LINE)
    message = server.env.backend.get_message(server.channel.id, first_card.public_message.id)
    original_components, second_card = message.components, await start_next_round(gm, first_card)
    for faces in ([2], []):
        message.components = original_components
        await brynn.click_button(first_card, "Attack", faces=faces)
    assert second_card.text.count("for last round") == 1 and "To act: Brynn" in second_card


async def test_the_gm_alone_can_see_that_morale_held(gm, brynn):
    card = await start_fight(gm, GOBLINS_STAT_LINE)
    await brynn.click_button(card, "Attack", faces=[20, 8])
    assert "last check" not in await gm.click_button(card, "Foes")
    await gm.click_button(card, "Foes attack", faces=[3, 2, 1, 1, 1])
    assert "Morale held at the last check, on a roll of 5" in (await gm.click_button(card, "Foes")).ephemeral_text
    assert "orale" not in card and (await brynn.click_button(card, "Foes")).error_text
    assert "Foes attack checks morale" in (await gm("morale", "goblins")).error_text


async def test_a_phone_keeps_a_short_sum_on_one_line(gm, brynn):
    card = await start_fight(gm, GOBLINS_STAT_LINE)
    await brynn.click_button(card, "Attack", faces=[20, 1])
    assert "1d8 [1] +2 STR = 3".replace(" ", "\N{NO-BREAK SPACE}") in card.markdown


async def test_the_card_follows_the_settings(gm, brynn):
    card = await start_fight(gm, GOBLINS_STAT_LINE)
    await gm("settings", armour_style="ascending")
    assert "AC 13" in card
