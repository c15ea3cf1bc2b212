"""Serialize the log into the export files that docs/fairness.md specifies."""

import json
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from engine.roll_log.records import LoggedRoll

EXPORT_FORMAT, EXPORT_VERSION = "tenfoot-log", 2
_LINE_SEPARATOR = b",\n"


class SeedRecord(NamedTuple):
    """A numbered seed, with its public fingerprint."""

    number: int
    fingerprint: str
    secret: bytes | None  # None until it is revealed
    is_from_restore: bool = False  # created when the host restored a backup


class ExportPart(NamedTuple):
    """One file of an export, with the counts of its rolls."""

    content: bytes
    roll_count: int
    hidden_count: int  # the rolls that are not public
    next_roll_number: int | None  # `LoggedRoll.number` of the first roll of the next part; None for the last part


def calculate_fingerprint(seed: bytes) -> str:
    """Return the SHA-256 digest of `seed`, in hexadecimal."""
    return sha256(seed).hexdigest()


def build_export_part(
    rolls: Iterable[LoggedRoll],
    get_seed: Callable[[int], SeedRecord],
    *,
    server_id: int,
    max_bytes: int,
    part_number: int = 1,
    previous_roll_count: int = 0,
) -> ExportPart:
    """Serialize as many `rolls` as fit in `max_bytes`, with their seeds, so that the file verifies by itself.

    The rolls of one interaction are never split between files, because their indexes could then not be verified. The
    first interaction is included even if it exceeds `max_bytes`.
    """
    header = _serialize_json_members(
        format=EXPORT_FORMAT, version=EXPORT_VERSION, server=str(server_id), part=part_number
    ).encode()
    seed_lines: dict[int, bytes] = {}
    roll_lines: list[bytes] = []
    byte_count, hidden_count = len(_assemble_file(header, [], [])), 0
    for _, interaction_rolls in groupby(rolls, lambda roll: (roll.interaction, roll.deadline)):
        group = list(interaction_rolls)
        # Renumbered, because gaps would reveal secret rolls and other servers' rolls.
        new_roll_lines = [
            _serialize_roll(roll, number)
            for number, roll in enumerate(group, previous_roll_count + len(roll_lines) + 1)
        ]
        seed_numbers = {roll.seed for roll in group if roll.seed is not None}
        new_seed_lines = {number: _serialize_seed(get_seed(number)) for number in seed_numbers - seed_lines.keys()}
        byte_count += sum(len(line) + len(_LINE_SEPARATOR) for line in (*new_roll_lines, *new_seed_lines.values()))
        if byte_count > max_bytes and roll_lines:
            return ExportPart(
                _assemble_file(header, seed_lines.values(), roll_lines), len(roll_lines), hidden_count, group[0].number
            )
        roll_lines += new_roll_lines
        seed_lines |= new_seed_lines
        hidden_count += sum(roll.show != "public" for roll in group)
    return ExportPart(_assemble_file(header, seed_lines.values(), roll_lines), len(roll_lines), hidden_count, None)


def _assemble_file(header: bytes, seed_lines: Iterable[bytes], roll_lines: Iterable[bytes]) -> bytes:
    """Return the JSON export file made of the serialized `header` members, `seed_lines` and `roll_lines`."""
    return b'{%b,\n"seeds":[\n%b\n],\n"rolls":[\n%b\n]}\n' % (
        header,
        _LINE_SEPARATOR.join(seed_lines),
        _LINE_SEPARATOR.join(roll_lines),
    )


def _serialize_seed(seed: SeedRecord) -> bytes:
    """Return `seed` as one JSON object, with its secret in hexadecimal, or null if it is unrevealed."""
    secret = seed.secret.hex() if seed.secret else None
    fields = _serialize_json_members(
        number=seed.number, fingerprint=seed.fingerprint, secret=secret, restored=seed.is_from_restore
    )
    return f"{{{fields}}}".encode()


def _serialize_roll(roll: LoggedRoll, number: int) -> bytes:
    """Return `roll` as a single-line JSON object, with `number` in place of its number in the log."""
    fields = _serialize_json_members(
        number=number,
        serial=roll.serial,
        time=format_utc_time(roll.time),
        channel=_format_id(roll.channel),
        player=_format_id(roll.player),
        name=roll.name,
        rival=_format_id(roll.rival),
        rival_name=roll.rival_name,
        label=roll.label,
        show=roll.show,
        revealed=roll.is_revealed,
        seed=roll.seed,
        interaction=_format_id(roll.interaction),
        deadline=roll.deadline,
        place=roll.place,
        kind=roll.kind,
    )
    line = f'{{{fields},"inputs":{roll.inputs},"dice":{roll.dice},"result":{roll.result}}}'
    return line.replace("\n", " ").encode(errors="replace")


def format_utc_time(seconds: int) -> str:
    """Return the Unix time `seconds` in ISO 8601 format, in UTC."""
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _format_id(discord_id: int | None) -> str | None:
    """Return `discord_id` as a string. As a number, it would lose digits in JavaScript and in spreadsheets."""
    return None if discord_id is None else str(discord_id)


def _serialize_json_members(**fields: object) -> str:
    """Return `fields` as a JSON object without its braces."""
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))[1:-1]
