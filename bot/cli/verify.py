"""`tenfoot verify`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from bot.cli.files import read_input_file as read_file
from engine.errors import Refusal
from engine.messages import Message, MessageSource, join_messages
from engine.roll_log.export_parser import MAX_EXPORT_BYTES, ExportDocument, LogMismatchError, parse_export
from engine.roll_log.verification import VerificationReport, verify_parts
from engine.text.normalization import format_count, quote_input


def run_verify(files: list[Path], seed: str | None) -> None:
    """Replay the exported log in `files`, and print what was verified. `seed` is a revealed seed in hexadecimal.

    Exit with 1 at the first mismatch. Raise `Refusal` if no roll's dice could be checked.
    """

    def load_part(file: Path) -> ExportDocument:
        return parse_export(read_file(file, MAX_EXPORT_BYTES))

    # Each part is read twice, so that only one is ever in memory.
    sorted_files = sorted(files, key=lambda file: load_part(file).part) if len(files) > 1 else files
    try:
        report = verify_parts(map(load_part, sorted_files), None if seed is None else _parse_seed(seed))
    except LogMismatchError as mismatch:
        print(mismatch)
        sys.exit(1)
    if not report.proven_count:
        reasons = list(_iter_caveats(report)) or [t"The log is empty."]
        raise Refusal(join_messages("\n", [t"No roll's dice could be checked.", *reasons]))
    print(f"Verified {format_count(report.proven_count, 'roll')}: every die, total and verdict matches.")
    print(*map(Message, _iter_caveats(report)), *_iter_manual_checks(report), sep="\n")


def _iter_caveats(report: VerificationReport) -> Iterator[MessageSource]:
    """Yield a message for each limitation of `report`: unchecked, unnumbered or reordered rolls, and restores."""
    order = report.sequence
    if report.unrevealed_count:
        yield (
            t"Dice not checked: {format_count(report.unrevealed_count, 'roll')} whose seed is not yet revealed. "
            t"After a GM's `/log reveal`, export again or pass `--seed`."
        )
    if report.hidden_count:
        yield t"Dice not checked: {format_count(report.hidden_count, 'hidden roll')}, whose seed is never published."
    if order.revealed_numbers:
        yield (
            t"Of those, rolled hidden and revealed later: {_format_roll_numbers(order.revealed_numbers)}. "
            t"Their messages should say so."
        )
    if report.unrevealed_count or report.hidden_count:
        yield t"Their results do follow from the dice that are logged."
    if order.unnumbered_count:
        yield (
            t"Not numbered: {format_count(order.unnumbered_count, 'open roll')} from Tenfoot 0.1. "
            t"It cannot be proved that none from that time is missing, or was passed off as hidden. "
            t"Their messages should show no number."
        )
    if order.out_of_order_numbers:
        yield (
            t"Not in their places: {_format_roll_numbers(order.out_of_order_numbers)}. "
            t"In a version 1 file, that is to be expected only of the first roll. "
            t"For any other, it cannot be proved that the host did not choose the dice. Export again."
        )
    for seed in report.seeds:
        if seed.restored:
            yield t"Seed {seed.number} began when the host restored a backup. Rolls after that backup were lost."


def _iter_manual_checks(report: VerificationReport) -> Iterator[str]:
    """Yield the roll numbers and seed fingerprints that the user should compare with the messages in Discord."""
    if report.sequence.serials_by_channel:
        yield "Compare with the numbers on the first and last messages. None is missing in between:"
    for channel, serials in report.sequence.serials_by_channel.items():
        yield f"  channel {channel}  open rolls #{serials[0]} to #{serials[-1]}"
    if report.sequence.deadline_serials:
        numbers = ", ".join(f"#{serial}" for serial in report.sequence.deadline_serials)
        yield f"Rolled when a deadline ran out. Each must be on a group check that had one: {numbers}"
    yield "Compare with what `/log seed` posted before play:"
    for seed in report.seeds:
        yield f"  seed {seed.number}  {seed.fingerprint}"


def _format_roll_numbers(numbers: Sequence[int]) -> str:
    """Return `numbers` as `roll 3` or `rolls 3, 5`."""
    return f"{'roll' if len(numbers) == 1 else 'rolls'} {', '.join(map(str, numbers))}"


def _parse_seed(hex_text: str) -> bytes:
    """Return the bytes of `hex_text`. Raise `Refusal` if it is not hexadecimal."""
    try:
        return bytes.fromhex(hex_text)
    except ValueError:
        raise Refusal(
            t"`--seed` takes the hexadecimal digits that `/log reveal` posted, not {quote_input(hex_text)}."
        ) from None
