"""Test the guarantees in docs/fairness.md."""

import copy
import hashlib
import io
import json
import random
from collections import Counter
from pathlib import Path

import pytest

from engine.dice.source import ByteDice, RecordedDice, create_seeded_dice
from engine.errors import Refusal
from engine.roll_log.export import SeedRecord, build_export_part, calculate_fingerprint
from engine.roll_log.export_parser import LogMismatchError, parse_export
from engine.roll_log.records import LoggedRoll, get_snowflake_time
from engine.roll_log.roll_types import ROLL_TYPES_BY_NAME, DiceRoll, get_roll_type
from engine.roll_log.verification import verify_export, verify_parts
from engine.rules.attacks import Attack
from engine.rules.checks import Check
from engine.rules.contests import Contest
from engine.rules.health import HpChange
from engine.rules.mechanics import CHECK_RULES
from engine.tables.rolling import TableEntry, TableRoll
from tests.support.cli import run_cli

FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures"
SECRETS = {1: bytes(range(32)), 2: bytes(range(32, 64)), None: b"h" * 32}
SEEDS = [
    SeedRecord(1, calculate_fingerprint(SECRETS[1]), SECRETS[1]),
    SeedRecord(2, calculate_fingerprint(SECRETS[2]), None),
]
STRENGTH_CHECK = Check("ladder", "STR", 17, dc=2, dc_read_as="DC 2 (Good)")
SAMPLE_ROLLABLES = [
    STRENGTH_CHECK,
    DiceRoll("4d6kh3+str>=12 # force the door", (("str", 2),)),
    Contest(STRENGTH_CHECK, Check("ladder", "DEX", 12, training=1)),
    Attack(Check("classic attack", "STR", 17, attack=12, dc=2), "1d8", 2),
    HpChange("-", "1d6+1", 7, 9),
    TableRoll("Loot", "3d6", -3, 3, (TableEntry(-3, 3, "[[2d6x10]] gold"),), on_ladder=True, modifier=1),
    DiceRoll("6x3d6; 5d6!; 4d4ro1; 6d10cs>=8; 4dF; d66; d%; 9d255; 9d256; 9d257; 9d65537; 9d1000000"),
    *[Check(rule, "stealth", 14, "DEX", rating=2 if rule == "in6" else None, edge=1, dc=1) for rule in CHECK_RULES],
    Check("save", "death save", rating=12, bonus=2),
    Check("percentage", "climb", rating=87),
    Check("x-in-6", "search", rating=3),
    Check("ladder", "STR", 14, level_share=2, carry=-1),
    Attack(Check("break21 attack", "DEX", 9, dc=6), "1d6"),
    Attack(Check("target20 attack", "STR", 11, level=3, dc=4), "2d4"),
]


def build_logged_roll(number, rollable, seed=1, **overrides):
    """Roll `rollable` and return its log record, as the only roll of its interaction unless `overrides` say otherwise.

    `seed` is a key of `SECRETS`; None makes a blind roll.
    """
    interaction = 1_450_000_000_000_000_000 + number
    rival_fields = {"rival": 8, "rival_name": "Orc"} if isinstance(rollable, Contest) else {}
    leading_fields = (
        4,
        5,
        get_snowflake_time(interaction),
        'Bryń "🎲"',
        "public" if seed else "blind",
        seed,
        seed and number,
        interaction,
        0,
    )
    roll = LoggedRoll(*leading_fields, "", "", "", "", label="two\nlines", player=7, number=number)._replace(
        **rival_fields | overrides
    )
    source = RecordedDice(create_seeded_dice(SECRETS[seed], roll.interaction, roll.place, roll.deadline))
    log_fields, kind = rollable.roll(source).to_log_fields(), get_roll_type(rollable)
    return roll._replace(
        kind=kind.name,
        inputs=kind.serialize_inputs(rollable),
        dice=json.dumps(source.drawn),
        result=json.dumps(log_fields),
    )


def build_session():
    """Return every kind of roll under a revealed seed, then one roll under the current seed and one hidden roll."""
    rolls = [build_logged_roll(number, rollable) for number, rollable in enumerate(SAMPLE_ROLLABLES, 1)]
    return [*rolls, build_logged_roll(25, STRENGTH_CHECK, 2), build_logged_roll(26, STRENGTH_CHECK, None)]


def write_single_part(rolls, max_bytes=10**6, **part_options):
    """Write the first export part of `rolls` that fits in `max_bytes`."""
    return build_export_part(rolls, lambda number: SEEDS[number - 1], server_id=4, max_bytes=max_bytes, **part_options)


def export_rolls(rolls):
    """Return the bytes of a single-part export of `rolls`."""
    return write_single_part(rolls).content


def export_in_parts(rolls, max_bytes):
    """Return all the parts of an export of `rolls` that is split at `max_bytes`."""
    parts = [write_single_part(rolls, max_bytes)]
    while parts[-1].next_roll_number:
        remaining_rolls = [roll for roll in rolls if roll.number >= parts[-1].next_roll_number]
        parts.append(
            write_single_part(
                remaining_rolls,
                max_bytes,
                part_number=len(parts) + 1,
                previous_roll_count=sum(part.roll_count for part in parts),
            )
        )
    return parts


def build_mixed_session():
    """Return the public and hidden rolls of one click, its deadline's rolls a day later, and a roll revealed late."""
    first_roll = build_logged_roll(1, STRENGTH_CHECK)
    click_fields, deadline_fields = (
        {"interaction": first_roll.interaction},
        {"deadline": True, "time": first_roll.time + 86_400},
    )
    return [
        first_roll,
        build_logged_roll(2, STRENGTH_CHECK, None, **click_fields),
        build_logged_roll(3, STRENGTH_CHECK, serial=2, place=1, **click_fields),
        build_logged_roll(4, STRENGTH_CHECK, None, place=1, **click_fields),
        build_logged_roll(5, STRENGTH_CHECK, serial=3, **click_fields, **deadline_fields),
        build_logged_roll(6, STRENGTH_CHECK, serial=4, place=1, **click_fields, **deadline_fields),
        build_logged_roll(7, STRENGTH_CHECK, None, show="public"),
        build_logged_roll(8, STRENGTH_CHECK, serial=1, channel=6),
        build_logged_roll(9, STRENGTH_CHECK, serial=5),
    ]


@pytest.fixture
def log():
    """Return the parsed JSON export of `build_session()`."""
    return json.loads(export_rolls(build_session()))


def verify_log(log, seed=None):
    """Serialize the parsed export `log` and verify it, optionally with the secret of a seed revealed later."""
    return verify_export(json.dumps(log).encode(), seed)


def roll_documented_die(stream, sides):
    """Roll one die from the byte `stream`, by the algorithm in docs/fairness.md."""
    byte_count = next(byte_count for byte_count in (1, 2, 3) if 256**byte_count >= sides)
    while (value := int.from_bytes(stream.read(byte_count), "big")) >= 256**byte_count - 256**byte_count % sides:
        pass
    return value % sides + 1


def build_documented_stream(seed, interaction, roll_index):
    """Return the random byte stream of one roll, by the algorithm in docs/fairness.md."""
    key = seed + interaction.to_bytes(8, "big") + roll_index.to_bytes(4, "big")
    return io.BytesIO(hashlib.shake_256(key).digest(10_000))


def test_a_verifier_written_from_the_docs_reproduces_the_dice(log):
    seed = bytes.fromhex(log["seeds"][0]["secret"])
    assert hashlib.sha256(seed).hexdigest() == log["seeds"][0]["fingerprint"]
    for roll in log["rolls"][:-2]:
        stream = build_documented_stream(seed, int(roll["interaction"]), roll["place"])
        for sides, faces in roll["dice"]:
            assert faces == [roll_documented_die(stream, sides) for _ in faces]


def test_the_example_in_the_docs():
    stream = build_documented_stream(bytes(32), 1, 0)
    example = "{}, {} and {} on 3d6, then {} on a d1000".format(
        *[roll_documented_die(stream, sides) for sides in (6, 6, 6, 1000)]
    )
    assert example in (FIXTURES_DIRECTORY.parents[1] / "docs/fairness.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("sides", [2, 6, 20, 100, 255, 256, 257, 1_000_000])
def test_seeded_dice_show_no_bias(sides):
    faces = [
        face for interaction in range(200) for face in create_seeded_dice(SECRETS[1], interaction, 0).draw(1000, sides)
    ]
    group_count = sides if sides < 1000 else 10
    observed_counts, expected = Counter((face - 1) * group_count // sides for face in faces), len(faces) / group_count
    assert sorted(observed_counts) == list(range(group_count))
    chi_squared = sum((observed - expected) ** 2 / expected for observed in observed_counts.values())
    assert chi_squared < group_count - 1 + 5 * (2 * (group_count - 1)) ** 0.5


@pytest.mark.parametrize("sides", [2, 6, 20, 100, 255, 256, 257])
def test_each_face_comes_from_as_many_byte_patterns(sides):
    """Count exactly, because a sample would miss a slight bias. The patterns that must be discarded come first."""
    byte_count = 1 if sides <= 256 else 2
    patterns = io.BytesIO(b"".join(value.to_bytes(byte_count) for value in reversed(range(256**byte_count))))
    count_per_face = 256**byte_count // sides
    assert Counter(ByteDice(patterns.read).draw(count_per_face * sides, sides)) == dict.fromkeys(
        range(1, sides + 1), count_per_face
    )
    assert patterns.read() == b""


def test_the_first_format_still_verifies():
    """Verify the frozen fixture. Never regenerate it: players keep files like it."""
    report = verify_export((FIXTURES_DIRECTORY / "log-v1.json").read_bytes())
    assert report[:3] == (24, 1, 1) and [seed.fingerprint for seed in report.seeds] == [SEEDS[0].fingerprint]
    assert (report.sequence.unnumbered_count, report.sequence.serials_by_channel) == (25, {})


def test_the_second_format_still_verifies():
    file = (FIXTURES_DIRECTORY / "log-v2.json").read_bytes()
    assert {roll["kind"] for roll in json.loads(file)["rolls"]} == set(ROLL_TYPES_BY_NAME)
    report = verify_export(file)
    assert report[:3] == (30, 1, 4) and report.sequence.serials_by_channel == {"5": range(1, 31), "6": range(1, 2)}


def test_open_and_hidden_rolls_of_one_tap_and_of_its_deadline():
    rolls = build_mixed_session()
    report = verify_export(export_rolls(rolls))
    assert report[:3] == (6, 0, 3) and report.sequence.revealed_numbers == [7]
    assert report.sequence.serials_by_channel == {"5": range(1, 6), "6": range(1, 2)}
    assert rolls[0].dice != rolls[4].dice
    assert verify_export(export_rolls([roll for roll in rolls if roll.show == "public"]))[:3] == (6, 0, 1), (
        "as a player gets it"
    )


def test_a_host_cannot_pick_the_places_that_give_twenties():
    def find_natural_twenty(number):
        candidates = (build_logged_roll(number, DiceRoll("1d20"), place=roll_index) for roll_index in range(1000))
        return next(roll for roll in candidates if json.loads(roll.result)["totals"] == [20])

    with pytest.raises(LogMismatchError, match="where place 0 comes next"):
        verify_export(export_rolls([find_natural_twenty(number) for number in range(1, 11)]))


@pytest.mark.parametrize(
    ("forged_roll", "expected_error"),
    [
        (
            build_logged_roll(
                3, STRENGTH_CHECK, serial=3, place=1, interaction=build_logged_roll(1, STRENGTH_CHECK).interaction
            ),
            "place 0 comes next",
        ),
        (build_logged_roll(3, STRENGTH_CHECK, None, show="public", serial=3), "open roll #3, but names no seed"),
        (build_logged_roll(3, STRENGTH_CHECK, None), "Roll 4 .* #4 in its channel, where #3 comes next"),
        (build_logged_roll(3, STRENGTH_CHECK, channel=6), "Roll 4 .* where #3 comes next"),
        (build_logged_roll(3, STRENGTH_CHECK, serial=None), "it has no number"),
        (build_logged_roll(3, STRENGTH_CHECK, show="secret"), "says that it was hidden"),
        (build_logged_roll(3, STRENGTH_CHECK, 2), "Roll 4 .* from seed 1, while seed 2 was in use"),
        (build_logged_roll(3, STRENGTH_CHECK, time=1), "its time"),
        (build_logged_roll(3, STRENGTH_CHECK, time=1, deadline=True), "its time"),
        (None, "Roll 3 .* #4 in its channel, where #3 comes next"),
    ],
)
def test_a_host_cannot_move_hide_or_drop_a_roll(forged_roll, expected_error):
    rolls = [
        build_logged_roll(1, STRENGTH_CHECK),
        build_logged_roll(2, STRENGTH_CHECK),
        forged_roll,
        build_logged_roll(4, STRENGTH_CHECK),
    ]
    with pytest.raises(LogMismatchError, match=expected_error):
        verify_export(export_rolls(filter(None, rolls)))


def test_old_rolls_in_a_new_export():
    old_rolls = [build_logged_roll(number, STRENGTH_CHECK, serial=None, time=1) for number in (1, 2)]
    report = verify_export(export_rolls([*old_rolls, build_logged_roll(3, STRENGTH_CHECK, serial=1)]))
    assert (report.proven_count, report.sequence.unnumbered_count, report.sequence.serials_by_channel) == (
        3,
        2,
        {"5": range(1, 2)},
    )
    with pytest.raises(LogMismatchError, match="where #1 comes next"):
        verify_export(export_rolls([*old_rolls, build_logged_roll(3, STRENGTH_CHECK)]))
    with pytest.raises(LogMismatchError, match="place 0 comes next"):
        verify_export(export_rolls([build_logged_roll(1, STRENGTH_CHECK, serial=None, place=1)]))


def test_a_seed_cannot_be_withheld_once_it_is_replaced(log):
    log["seeds"][0]["secret"] = None
    with pytest.raises(LogMismatchError, match="Seed 1 is withheld"):
        verify_log(log)


def test_an_export_has_a_roll_a_line_and_no_unpublished_seed():
    file = export_rolls(build_session())
    roll = json.loads(next(line for line in file.splitlines() if b'"kind"' in line).rstrip(b","))
    assert (roll["player"], roll["rival"], roll["time"]) == ("7", None, "2025-12-15T05:42:19Z")
    assert (roll["name"], roll["label"]) == ('Bryń "🎲"', "two\nlines")
    assert [seed["secret"] for seed in json.loads(file)["seeds"]] == [SECRETS[1].hex(), None]


@pytest.mark.parametrize("max_bytes", range(1700, 2500, 37))
def test_parts_fit_verify_alone_and_lose_nothing(max_bytes):
    parts = export_in_parts(build_session(), max_bytes)
    assert all(
        len(part.content) <= max_bytes and sum(verify_export(part.content)[:3]) == part.roll_count for part in parts
    )
    numbers = [roll["number"] for part in parts for roll in json.loads(part.content)["rolls"]]
    assert numbers == [roll.number for roll in build_session()]


def test_a_part_is_written_lazily_and_never_cuts_an_interaction():
    rolls = iter(build_session())
    write_single_part(rolls, 1500)
    assert next(rolls).number < 7
    assert [part.roll_count for part in export_in_parts(build_mixed_session(), 1)] == [4, 2, 1, 1, 1]


def test_nothing_can_be_dropped_between_parts():
    parts = [parse_export(part.content) for part in export_in_parts(build_session(), 3000)]
    assert verify_parts(parts).sequence.serials_by_channel == {"5": range(1, 26)}
    with pytest.raises(LogMismatchError, match="comes next"):
        verify_parts([parts[0], *parts[2:]])


def test_a_seed_revealed_later_proves_its_rolls(log):
    assert verify_log(log, SECRETS[2])[:3] == (len(SAMPLE_ROLLABLES) + 1, 0, 1)
    with pytest.raises(LogMismatchError, match="any fingerprint"):
        verify_log(log, b"guess")


def toggle_value(container, key):
    """Negate the boolean `container[key]`."""
    container[key] = not container[key]


@pytest.mark.parametrize(
    ("tamper", "expected_error"),
    [
        (lambda rolls: rolls[0]["dice"][0][1].__setitem__(1, 7), "Roll 1 .* die 2, a d6, is logged as 7"),
        (lambda rolls: rolls[0]["result"].update(total=19), "Roll 1 .* total as 19"),
        (lambda rolls: toggle_value(rolls[0]["result"], "success"), "Roll 1 .* verdict"),
        (lambda rolls: rolls[0]["result"].pop("success"), "Roll 1 .* verdict"),
        (lambda rolls: rolls[0]["result"].update(critical=True), "Roll 1 .*critical"),
        (lambda rolls: rolls[0]["inputs"].update(score=3), "Roll 1 .* margin"),
        (lambda rolls: rolls[1]["result"].update(totals=[99]), "Roll 2 .* totals"),
        (lambda rolls: rolls[2]["result"].update(winner="draw"), "Roll 3 .* verdict"),
        (lambda rolls: rolls[3]["result"].update(damage=99), "Roll 4 .* damage"),
        (lambda rolls: rolls[4]["result"].update(hp=9), "Roll 5 .* hit points"),
        (lambda rolls: rolls[5]["result"].update(text="a dragon"), "Roll 6 .* text"),
        (lambda rolls: rolls[6].update(place=9), "Roll 7 .* the seed gives"),
        (lambda rolls: rolls[0].update(seed=3), "Roll 1 .* not in the log"),
        (lambda rolls: rolls.append(rolls[0]), "Roll 1 .* twice"),
        (lambda rolls: rolls.append(rolls[0] | {"number": 500}), "Roll 500 .* twice"),
        (lambda rolls: rolls[-2].update(seed=None), "Roll 25 .* names no seed"),
        (lambda rolls: rolls[-2].update(seed=None, serial=None), "Roll 25 .* does not say that it was revealed"),
        (lambda rolls: rolls.pop(9), "Roll 11 .* where #10 comes next"),
        (lambda rolls: rolls[-2]["result"].update(total=19), "Roll 25 .* total"),
        (lambda rolls: toggle_value(rolls[-1]["result"], "success"), "Roll 26 .* verdict"),
        (lambda rolls: rolls[-1]["dice"].append([6, [1]]), "Roll 26 .* die 4 .* no more dice"),
        (lambda rolls: rolls[-1]["dice"][0].__setitem__(0, 8), "Roll 26 .* a d8, but its inputs call for a d6"),
        (lambda rolls: rolls[-1]["dice"].clear(), "Roll 26 .* cannot be rolled"),
    ],
)
def test_tampering_is_named(log, tamper, expected_error):
    tamper(log["rolls"])
    with pytest.raises(LogMismatchError, match=expected_error):
        verify_log(log)


def test_a_swapped_seed_is_named(log):
    log["seeds"][0]["secret"] = SECRETS[2].hex()
    with pytest.raises(LogMismatchError, match="Seed 1 does not match its fingerprint"):
        verify_log(log)


@pytest.mark.parametrize(
    "file",
    [b"", b"\xff\xfe\x00", b"[]", b"[" * 100_000, b"9" * 5000, b'{"format":"tenfoot-log","version":3}'],
    ids=["empty", "binary", "list", "deep", "long number", "later version"],
)
def test_other_files_are_refused(file):
    with pytest.raises(Refusal):
        verify_export(file)


def test_inputs_cannot_ask_for_unbounded_work(log):
    oversized_inputs = {"rule": "xd6", "stat": "save", "dc": 49_997}
    log["rolls"][-1] |= {
        "kind": "contest",
        "inputs": {"first": oversized_inputs, "second": oversized_inputs},
        "dice": [[6, [1] * 100_000]],
    }
    with pytest.raises(LogMismatchError, match="larger than the bot allows"):
        verify_log(log)


def iter_json_entries(node):
    """Yield `(container, key)` for every value in the JSON `node`, recursively."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from iter_json_entries(node[key])


def test_damage_anywhere_gives_an_answer_and_no_traceback(log):
    invalid_values = [
        None,
        True,
        0,
        -1,
        10**30,
        10**4299,
        1.5,
        float("nan"),
        "",
        "\x1b[2J",
        "\ud800",
        "xd6",
        "9d9!",
        [],
        {},
        [[]],
    ]
    rng, error_counts = random.Random(1), Counter()
    for _ in range(3000):
        corrupted_log = copy.deepcopy(log | {"rolls": [rng.choice(log["rolls"][:6] + log["rolls"][-2:])]})
        container, key = rng.choice(list(iter_json_entries(corrupted_log)))
        container[key] = rng.choice(invalid_values)
        try:
            verify_log(corrupted_log)
        except (Refusal, LogMismatchError) as error:
            error_counts[type(error)] += 1
            assert str(error).isprintable()
    assert min(error_counts[Refusal], error_counts[LogMismatchError]) > 300


def test_the_command(log, tmp_path):
    file = tmp_path / "log.json"

    def run_verify(*options):
        return run_cli("verify", file, *options)

    assert "can't open" in run_verify().output
    file.write_text(json.dumps(log))
    complete_result = run_verify()
    assert complete_result.exit_code == 0
    assert all(
        expected in complete_result.output
        for expected in ("24 rolls", "1 hidden roll", "not yet revealed", SEEDS[0].fingerprint)
    )
    assert "channel 5  open rolls #1 to #25" in complete_result.output

    first_part, second_part = export_in_parts(build_mixed_session(), 3300)
    file.write_bytes(second_part.content)
    (tmp_path / "first.json").write_bytes(first_part.content)
    combined_output = run_verify(str(tmp_path / "first.json")).output
    assert "revealed later: roll 7." in combined_output and "#1 to #5" in combined_output

    file.write_bytes((FIXTURES_DIRECTORY / "log-v1.json").read_bytes())
    old_format_result = run_verify()
    assert (
        old_format_result.exit_code == 0
        and "25 open rolls from Tenfoot 0.1" in old_format_result.output
        and "choose the dice" in old_format_result.output
    )

    file.write_bytes(export_rolls(build_session()[-2:]))
    assert run_verify().exit_code == 2
    assert "hexadecimal" in run_verify("--seed", "xyz").output
    assert "Verified 1 roll:" in run_verify("--seed", SECRETS[2].hex()).output

    log["rolls"][0]["result"]["total"] = 19
    file.write_text(json.dumps(log))
    tampered_result = run_verify()
    assert tampered_result.exit_code == 1 and tampered_result.output.startswith("Roll 1 does not match")
