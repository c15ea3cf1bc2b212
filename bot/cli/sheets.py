"""`tenfoot sheet`."""

import json
from pathlib import Path

from bot.cli import files
from bot.cli.house_rules import build_house_rules
from engine.importers.sheets.loader import parse_sheet_file
from engine.models.weapon_damage import add_strength_to_damage
from engine.parsing.sheet_text.writer import to_text


def run_sheet(file: Path, pack_file: Path | None, ascending: bool, as_json: bool) -> None:
    """Print the characters in `file` as they would be imported, with the text that was skipped."""
    data = files.read_input_file(file)
    house_rules = build_house_rules(pack_file, ascending)
    imported_sheets = parse_sheet_file(data, house_rules)
    if as_json:
        sheets = []
        for imported in imported_sheets:
            fields = imported.sheet.model_dump(mode="json") | {"left_out": imported.skipped_lines}
            if imported.unlisted_skipped_count:
                fields["more_left_out"] = imported.unlisted_skipped_count
            sheets.append(fields)
        print(json.dumps(sheets, sort_keys=True))
        return
    for imported in imported_sheets:
        print(to_text(imported.sheet, house_rules))
        for weapon in imported.sheet.weapons:
            if damage := add_strength_to_damage(imported.sheet, weapon):
                print(f"  {weapon.name} rolls {damage} with STR")
        for skipped_line in imported.skipped_lines:
            print(f"  left out: {skipped_line}")
        if imported.unlisted_skipped_count:
            print(f"  left out: {imported.unlisted_skipped_count:,} more")
        print()
