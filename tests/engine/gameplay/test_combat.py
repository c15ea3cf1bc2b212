"""Test the fight's state transitions, and the simulator."""

import random
from copy import deepcopy
from fractions import Fraction
from functools import cache, partial

import pytest
from pydantic import TypeAdapter

from engine.dice.source import ByteDice, ScriptedDice
from engine.errors import Refusal
from engine.gameplay.combat import attacks, effects, morale, rounds, saves
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.dice import UnloggedDice
from engine.gameplay.combat.naming import FoeNames
from engine.gameplay.combat.simulation import simulate_fights
from engine.gameplay.combat.state import Fight, FightState, apply_action
from engine.importers.npcs import build_monster, build_npc_sheet
from engine.importers.sheets.loader import parse_sheet_text
from engine.models.foes import MonsterGroup
from engine.packs.schema.monsters import Monster
from engine.parsing.stat_blocks.foes import parse_foes
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()


def build_combatant(member_id, stats="Fighter 1, STR 10, HP 8, AC 4, sword 1d8"):
    """Build a party combatant from the stat line `stats`."""
    return PartyCombatant.from_sheet(
        member_id, parse_sheet_text(f"Name: Hero {member_id}\n{stats}", HOUSE_RULES)[0].sheet, HOUSE_RULES
    )


def parse_foe_text(input_text):
    """Parse `input_text` as the foes option of `/fight`."""
    return parse_foes(input_text, HOUSE_RULES, HOUSE_RULES.pack)


def make_seeded_source(seed):
    """Return a dice source that is seeded with `seed`."""
    return ByteDice(random.Random(seed).randbytes)


def start_fight(input_text, dice, party_size=3, **state):
    """Start a fight between `party_size` fighters and the foes in `input_text`. `state` sets fields of `Fight`."""
    fight = Fight(
        house_rules=HOUSE_RULES, party=[build_combatant(member_id) for member_id in range(1, party_size + 1)], **state
    )
    rounds.start_fight(fight, dice, rounds.roll_foes(parse_foe_text(input_text), dice))
    return fight


def capture_snapshot(fight):
    """Return a copy of the state of `fight` with the party's hit points and effects.

    Assert that the state round-trips through JSON.
    """
    adapter, state = (
        TypeAdapter(FightState),
        FightState(**{name: getattr(fight, name) for name in FightState.__slots__}),
    )
    assert adapter.validate_json(adapter.dump_json(state, exclude_defaults=True)) == state
    return deepcopy(state), [(combatant.hp, combatant.effects) for combatant in fight.party]


@pytest.mark.parametrize("seed", range(20))
def test_no_action_touches_the_fight_before_it_and_hit_points_follow_the_events(seed):
    rng, dice = random.Random(seed), UnloggedDice(make_seeded_source(seed))
    fight = start_fight("4 goblins; ghoul; 3 rats", dice)
    initial_hp = {combatant.id: combatant.hp for combatant in (*fight.party, *fight.foes)}
    asleep = effects.build_effect("asleep", HOUSE_RULES.pack.fights, 2)
    actions = [
        lambda fight, dice: attacks.resolve_party_attacks(fight, dice, [rng.choice(fight.party)]),
        lambda fight, dice: attacks.resolve_party_attacks(fight, dice, fight.party, rng.choice(fight.foes)),
        lambda fight, _: effects.add_effect([rng.choice([*fight.party, *fight.foes])], asleep),
        lambda fight, dice: saves.roll_foe_saves(
            fight, dice, [(foe, saves.build_foe_save(fight, foe, "spells")) for foe in fight.foes], 1, ""
        ),
        lambda fight, _: morale.apply_flight(fight),
        partial(saves.roll_rider_saves, member_ids=range(9)),
        attacks.run_foe_turn,
        rounds.start_next_round,
    ]
    history = []
    for _ in range(40):
        if history and rng.random() < 0.3:
            fight, snapshot, _ = history.pop()
            assert capture_snapshot(fight) == snapshot
        else:
            snapshot, (next_fight, events) = capture_snapshot(fight), apply_action(fight, rng.choice(actions), dice)
            history.append((fight, snapshot, events))
            fight = next_fight
        damage_taken = dict.fromkeys(initial_hp, 0)
        for event in (event for _, _, events in history for event in events):
            if event.what in ("hit", "saved", "failed"):
                damage_taken[event.whom or event.who] += event.amount
        assert all(
            combatant.hp == max(0, initial_hp[combatant.id] - damage_taken[combatant.id])
            for combatant in (*fight.party, *fight.foes)
        )


@cache
def calculate_duel_chances(hero_hp, orc_hp):
    """Return the exact chances that the hero wins and that the hero dies, from the given hit points.

    The hero's sword hits on 8 faces of the d20, and the orc's axe on 6.
    """
    if not (hero_hp and orc_hp):
        return Fraction(bool(hero_hp)), Fraction(not hero_hp)
    sword_outcomes = [(0, Fraction(12, 20)), *((damage, Fraction(8, 20 * 8)) for damage in range(1, 9))]
    axe_outcomes = [(0, Fraction(14, 20)), *((damage, Fraction(6, 20 * 6)) for damage in range(1, 7))]
    win_chance = death_chance = Fraction(0)
    for damage_dealt, dealt_chance in sword_outcomes:
        for damage_taken, taken_chance in axe_outcomes:
            if not (damage_dealt or damage_taken):
                continue
            remaining_hp = max(0, hero_hp - damage_taken), max(0, orc_hp - damage_dealt)
            next_win_chance, next_death_chance = (
                calculate_duel_chances(*remaining_hp) if any(remaining_hp) else (Fraction(15, 36), Fraction(21, 36))
            )  # initiative decides
            win_chance, death_chance = (
                win_chance + dealt_chance * taken_chance * next_win_chance,
                death_chance + dealt_chance * taken_chance * next_death_chance,
            )
    any_hit_chance = 1 - sword_outcomes[0][1] * axe_outcomes[0][1]
    return win_chance / any_hit_chance, death_chance / any_hit_chance


def test_the_simulator_agrees_with_an_exact_duel():
    orc = parse_foe_text("Orc: AC 6, HD 1, hp 9, Att axe (1d6), ML 8")
    outcome = simulate_fights([build_combatant(1)], orc, HOUSE_RULES, make_seeded_source(1), max_runs=15_000)
    win_chance, death_chance = calculate_duel_chances(8, 9)
    assert outcome.run_count > 10_000
    assert abs(outcome.win_count / outcome.run_count - win_chance) < outcome.margin_of_error
    assert abs(outcome.death_count / outcome.run_count - death_chance) < outcome.margin_of_error


def test_a_fight_too_long_to_simulate_is_refused_early():
    with pytest.raises(Refusal, match="too long"):
        simulate_fights(
            [build_combatant(member_id, "HP 9999, AC -9") for member_id in range(1, 31)],
            parse_foe_text("200 skeletons"),
            HOUSE_RULES,
        )


def test_a_penalty_is_taken_from_both_rolls():
    fight = start_fight("ogre", UnloggedDice(make_seeded_source(1)), party_size=2, penalty=1)
    missed, hit = attacks.resolve_party_attacks(fight, UnloggedDice(ScriptedDice([14, 15, 4])), fight.party)
    assert (missed.what, hit.what, hit.amount) == ("missed", "hit", 3)


def test_morale_is_checked_at_the_first_death_and_at_half_and_never_again():
    fight, morale_rolled = start_fight("6 goblins", UnloggedDice(make_seeded_source(1))), []
    for foe in fight.foes[:5]:
        foe.hp, faces = 0, iter([3, 4])
        morale.check_morale(fight, UnloggedDice(ScriptedDice(faces)))
        morale_rolled.append(not list(faces))
    assert morale_rolled == [True, False, True, False, False] and not fight.breaking


@pytest.mark.parametrize(
    ("input_text", "expected_names"),
    [
        ("Goblins 1-2, 4", ["Goblin 1", "Goblin 2", "Goblin 4"]),
        ("rat 2", ["Giant Rat 2"]),
        ("the wolves", ["Wolf 1", "Wolf 2"]),
        ("hydra 5 #2", ["Hydra 5 #2"]),
        ("ogre", None),
    ],
)
def test_foes_answer_to_what_people_call_them(input_text, expected_names):
    matches = FoeNames(
        start_fight("4 goblins; 2 giant rats; 2 wolves; 2 hydras 5", UnloggedDice(make_seeded_source(1))), input_text
    ).find_foes(input_text)
    assert (matches and [foe.name for foe in matches]) == expected_names


def test_every_monster_can_fight_and_survives_being_an_npc():
    dice = UnloggedDice(make_seeded_source(1))
    for monster in HOUSE_RULES.pack.monsters.values():
        fight = Fight(house_rules=HOUSE_RULES, party=[build_combatant(1)])
        rounds.start_fight(fight, dice, [rounds.roll_foe_group(MonsterGroup(monster, 1), dice)])
        assert attacks.run_foe_turn(fight, dice) or fight.breaking or attacks.list_manual_attackers(fight)
        restored = build_monster(build_npc_sheet(MonsterGroup(monster)), HOUSE_RULES)
        assert set(restored.harmed_only_by) == set(monster.harmed_only_by)
        # An NPC is parsed from a stat line, which has no aliases and no brackets in its dice.
        unsupported_fields = {"aliases", "in_lair"} if "(" in (monster.in_lair or "") else {"aliases"}
        for field_name in Monster.model_fields.keys() - unsupported_fields - {"harmed_only_by"}:
            assert getattr(restored, field_name) == getattr(monster, field_name), (monster.name, field_name)
