"""Test a delve's turns, lights and wandering monsters against an independent reference model."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from pydantic import TypeAdapter

from engine.dice.source import ByteDice
from engine.errors import Refusal
from engine.gameplay.exploration.delve import Delve, WanderingMonsters
from engine.gameplay.exploration.turns import add_light, advance_turn, roll_wandering_checks
from engine.gameplay.exploration.wanderers import EncounterContext, list_monsters_for_level, roll_encounter
from engine.models.foes import MAX_FOE_COUNT
from engine.parsing.commands.checks import parse_call
from engine.parsing.commands.exploration import parse_wandering_monsters
from engine.parsing.commands.members import parse_call_targets
from engine.parsing.commands.treasure import parse_treasure_request
from engine.rules.house_rules import HouseRules

FUZZ_TOKENS = "1 0 99 3 x × every turn 2in6 none crypt , ; + and c R 5,000 gp 24h 2 days in ٣ <@1> Wat # ' who:"
DUNGEON = EncounterContext(HouseRules(), get_table_roll=None, parse_foes=None)


def make_seeded_roller(seed):
    """Return a callback that rolls a rollable with dice seeded by `seed`."""
    source = ByteDice(random.Random(seed).randbytes)
    return lambda rollable, label: rollable.roll(source)


@pytest.mark.parametrize("seed", range(10))
def test_any_order_of_actions_agrees_with_a_tally(seed):
    rng, roller, check_interval = random.Random(seed), make_seeded_roller(seed), seed % 3 + 1
    delve, light_durations, turns_since_rest, encounter_turns = (
        Delve(WanderingMonsters(None, 1, check_interval, 6)),
        [],
        0,
        [],
    )
    for _ in range(80):
        action = rng.choice([*["pass"] * 6, "rest", "light", "check"])
        if action == "check":
            delve, encounters = roll_wandering_checks(delve, DUNGEON, roller)
            encounter_turns += [encounter.turn for encounter in encounters]
        elif action == "light":
            delve = add_light(delve, "Torch", 1, DUNGEON.pack.delve)
            light_durations.append(6)
        else:
            delve = advance_turn(delve, is_resting=action == "rest")
            light_durations, turns_since_rest = (
                [turns_left - 1 for turns_left in light_durations if turns_left > 1],
                0 if action == "rest" else turns_since_rest + 1,
            )
        assert [light.out_at - delve.turn for light in delve.lights if light.out_at > delve.turn] == light_durations
        assert delve.get_rest_status(DUNGEON.pack.delve) == (
            "fresh" if turns_since_rest < 5 else "overdue" if turns_since_rest > 5 else "due"
        )
    assert encounter_turns == list(range(check_interval, delve.checked_at + 1, check_interval))
    adapter = TypeAdapter(Delve)
    assert adapter.validate_json(adapter.dump_json(delve)) == delve


def test_one_check_in_six_finds_something():
    _, encounters = roll_wandering_checks(
        Delve(WanderingMonsters(None, 1, 1, 1), turn=3000), DUNGEON, make_seeded_roller(1)
    )
    assert len(encounters) == pytest.approx(500, abs=4 * 20.4)


@pytest.mark.parametrize("level", [1, 2, 3, 5, 8, 99])
def test_every_level_has_monsters_that_a_fight_can_take(level):
    roller = make_seeded_roller(level)
    for _ in range(100):
        encounter = roll_encounter(1, WanderingMonsters(None, level, 1, 1), DUNGEON, roller)
        assert 1 <= encounter.groups[0].count <= MAX_FOE_COUNT and 20 <= encounter.distance <= 120
    names = {monster.name for monster in list_monsters_for_level(level, DUNGEON.pack)}
    assert len(names) >= 10 and ("Goblin" in names) == (level == 1)


def test_a_jumble_of_words_is_read_or_refused():
    tokens = FUZZ_TOKENS.split()
    parsers = [
        lambda text: parse_wandering_monsters(text, ["Crypt"], DUNGEON.pack),
        lambda text: parse_treasure_request(text, DUNGEON.pack),
        lambda text: parse_call_targets(text, lambda: ["Wat"]),
        lambda text: parse_call(f"dex {text}"),
    ]
    rng, accepted_counts = random.Random(1), Counter()
    for _ in range(3000):
        text = rng.choice([" ", ""]).join(rng.choices(tokens, k=rng.randint(0, 4)))
        for parse in parsers:
            with suppress(Refusal):
                parse(text)
                accepted_counts[parse] += 1
    assert all(20 < accepted_counts[parse] < 2000 for parse in parsers)
