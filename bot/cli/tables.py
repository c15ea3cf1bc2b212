"""`tenfoot table`."""

import json
import sys
from pathlib import Path

from bot.cli import files
from bot.ui.numbers import format_percent
from engine.importers.tables.loader import parse_table_file
from engine.packs.schema.values import MAX_NAME_LENGTH
from engine.tables.table import format_range


def run_table(file: Path, dice: str | None, name: str | None, as_json: bool) -> None:
    """Print the random table parsed from `file`, with each entry's chance. Skipped lines go to stderr."""
    data = files.read_input_file(file)
    random_table, skipped_lines = parse_table_file(name or file.stem[:MAX_NAME_LENGTH], data, dice)
    for skipped_line in skipped_lines:
        print(f"left out: {skipped_line}", file=sys.stderr)
    if as_json:
        print(json.dumps(random_table.to_json_fields()))
        return
    print(random_table.dice + (" on the ladder" if random_table.on_ladder else ""))
    for entry, chance in zip(random_table.entries, random_table.calculate_probabilities(), strict=True):
        print(
            f"{format_range(entry.low, entry.high)}: {entry.text} "
            f"({format_percent(chance) if chance else 'only with a modifier'})"
        )
