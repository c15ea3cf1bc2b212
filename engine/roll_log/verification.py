"""Verify an exported log: each die against its seed, and each result against its dice."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from engine.dice.source import DiceSource, DrawnDice, RecordedDice, ScriptedDice, create_seeded_dice
from engine.errors import Refusal
from engine.roll_log.export import calculate_fingerprint
from engine.roll_log.export_parser import (
    ExportDocument,
    ExportedRoll,
    ExportedSeed,
    LogMismatchError,
    format_untrusted_value,
    parse_export,
)
from engine.roll_log.order import SequenceValidator
from engine.roll_log.roll_types import ROLL_TYPES_BY_NAME, LoggableResult, Rollable
from engine.rules.contests import Contest
from engine.tables.rolling import TableRoll

# Both limits far exceed what the bot writes. Breaking a tie, and finding the dice in an entry, take quadratic time.
MAX_CONTEST_DICE_COUNT = 100
MAX_LOGGED_ENTRY_LENGTH = 2000

_FIELD_DESCRIPTIONS = {
    "success": "verdict (success)",
    "successes": "verdicts (successes)",
    "winner": "verdict (winner)",
    "hp": "hit points",
    "number": "place on the table",
}


class VerificationReport(NamedTuple):
    """The number of verified rolls in each category. In all of them, the result follows from the logged dice."""

    proven_count: int  # rolls whose dice match a revealed seed
    unrevealed_count: int
    hidden_count: int
    seeds: list[ExportedSeed]  # the revealed seeds that at least one roll used
    sequence: SequenceValidator


def verify_export(content: bytes, seed: bytes | None = None) -> VerificationReport:
    """Parse and verify the single export file `content`, as `verify_parts` does."""
    return verify_parts([parse_export(content)], seed)


def verify_parts(parts: Iterable[ExportDocument], seed: bytes | None = None) -> VerificationReport:
    """Verify the `parts` of one export, in order. Raise `LogMismatchError` at the first difference.

    `seed` is a secret that was revealed after the export was made. Raise `Refusal` if a roll is malformed or the parts
    are from different servers.
    """
    seeds: dict[int, ExportedSeed] = {}
    roll_counts_by_seed: Counter[int | None] = Counter()
    sequence, server_id = SequenceValidator(), None
    for part in parts:
        server_id = server_id or part.server
        if part.server != server_id:
            raise Refusal(t"Those files are from different servers. Give the parts of one export.")
        _merge_seeds(seeds, part.seeds, seed)
        for roll in part.iter_rolls():
            try:
                _verify_roll(roll, seeds)
                sequence.add_roll(roll, part.version)
            except LogMismatchError as error:
                raise LogMismatchError(f"Roll {roll.number} does not match: {error}.") from None
            roll_counts_by_seed[roll.seed] += 1
    if seed and calculate_fingerprint(seed) not in {exported_seed.fingerprint for exported_seed in seeds.values()}:
        raise LogMismatchError("The seed that you gave does not match any fingerprint in this log.")
    for seed_number in sorted(seeds)[:-1]:
        if not seeds[seed_number].secret:
            raise LogMismatchError(f"Seed {seed_number} is withheld, though a later one has taken its place.")
    proving_seeds = [
        exported_seed
        for exported_seed in seeds.values()
        if exported_seed.secret and roll_counts_by_seed[exported_seed.number]
    ]
    proven_count, hidden_count = (
        sum(roll_counts_by_seed[exported_seed.number] for exported_seed in proving_seeds),
        roll_counts_by_seed[None],
    )
    return VerificationReport(
        proven_count, roll_counts_by_seed.total() - proven_count - hidden_count, hidden_count, proving_seeds, sequence
    )


def _merge_seeds(seeds: dict[int, ExportedSeed], part_seeds: list[ExportedSeed], given_secret: bytes | None) -> None:
    """Verify `part_seeds` and add them to `seeds`, filling in `given_secret` where its fingerprint matches."""
    for seed in part_seeds:
        if given_secret and not seed.secret and calculate_fingerprint(given_secret) == seed.fingerprint:
            seed.secret = given_secret.hex()
        if seed.secret and calculate_fingerprint(bytes.fromhex(seed.secret)) != seed.fingerprint:
            raise LogMismatchError(f"Seed {seed.number} does not match its fingerprint.")
        if seeds.setdefault(seed.number, seed) != seed:
            raise LogMismatchError(
                f"Seed {seed.number} is listed twice, differently. If it was just revealed, export again."
            )


def _verify_roll(roll: ExportedRoll, seeds: dict[int, ExportedSeed]) -> None:
    """Replay `roll`, and raise `LogMismatchError` unless its result follows from its inputs and logged dice.

    Any seed that it names must be in `seeds` and, if revealed, must produce those dice.
    """
    if roll.seed is not None:
        if roll.seed not in seeds:
            raise LogMismatchError(f"its seed, number {roll.seed}, is not in the log")
        if secret := seeds[roll.seed].secret:
            _verify_dice(
                roll.dice, create_seeded_dice(bytes.fromhex(secret), int(roll.interaction), roll.place, roll.deadline)
            )
    replayed_fields = _replay_inputs(_parse_roll_inputs(roll), roll.dice)
    for name in replayed_fields | roll.result:
        if name not in replayed_fields:
            raise LogMismatchError(
                f"its result has {format_untrusted_value(name)}, which this kind of roll does not give"
            )
        # Compared as JSON, in which true is not 1.
        if json.dumps(logged_value := roll.result.get(name)) != json.dumps(replayed_fields[name]):
            field_description = _FIELD_DESCRIPTIONS.get(name, name)
            raise LogMismatchError(
                f"the log gives its {field_description} as {format_untrusted_value(logged_value)}, but its dice give "
                f"{format_untrusted_value(replayed_fields[name])}"
            )


def _verify_dice(logged_dice: DrawnDice, source: DiceSource) -> None:
    """Redraw `logged_dice` from `source`. Raise `LogMismatchError` at the first face that differs."""
    expected_dice = [(sides, list(source.draw(len(faces), sides))) for sides, faces in logged_dice]
    for die_number, ((sides, face), (_, expected_face)) in enumerate(
        zip(_flatten_dice(logged_dice), _flatten_dice(expected_dice), strict=True), 1
    ):
        if face != expected_face:
            raise LogMismatchError(
                f"die {die_number}, a d{sides}, is logged as {face}, but the seed gives {expected_face}"
            )


def _parse_roll_inputs(roll: ExportedRoll) -> Rollable[LoggableResult]:
    """Deserialize the inputs of `roll`. Raise `LogMismatchError` for an unknown kind, or invalid or oversized ones."""
    if roll.kind not in ROLL_TYPES_BY_NAME:
        raise LogMismatchError(f"{format_untrusted_value(roll.kind)} is not a kind of roll")
    try:
        inputs: Rollable[LoggableResult] = ROLL_TYPES_BY_NAME[roll.kind].deserialize_inputs(json.dumps(roll.inputs))
    except ValueError, LookupError, RecursionError:
        raise LogMismatchError(f"its inputs are not those of any {roll.kind} roll") from None
    if (isinstance(inputs, Contest) and inputs.first.formula.dice_count > MAX_CONTEST_DICE_COUNT) or (
        isinstance(inputs, TableRoll) and any(len(entry.text) > MAX_LOGGED_ENTRY_LENGTH for entry in inputs.entries)
    ):
        raise LogMismatchError("its inputs are larger than the bot allows")
    return inputs


def _replay_inputs(inputs: Rollable[LoggableResult], logged_dice: DrawnDice) -> dict[str, object]:
    """Return the log fields of `inputs` rolled with `logged_dice`.

    Raise `LogMismatchError` unless those are exactly the dice that `inputs` draws.
    """
    dice = _flatten_dice(logged_dice)
    source = RecordedDice(ScriptedDice(face for _, face in dice))
    try:
        replayed_fields = inputs.roll(source).to_log_fields()
        json.dumps(replayed_fields)  # fails on numbers too long to print
    except ValueError, LookupError, ArithmeticError:
        raise LogMismatchError("its inputs cannot be rolled with the dice that are logged") from None
    for die_number, (die, expected_die) in enumerate(zip_longest(dice, _flatten_dice(source.drawn)), 1):
        if die != expected_die:
            expected_description = f"a d{expected_die[0]}" if expected_die else "no more dice"
            raise LogMismatchError(
                f"die {die_number} is logged as a d{die[0]}, but its inputs call for {expected_description}"
            )
    return replayed_fields


def _flatten_dice(drawn: DrawnDice) -> list[tuple[int, int]]:
    """Return one (sides, face) pair for each die in `drawn`."""
    return [(sides, face) for sides, faces in drawn for face in faces]
