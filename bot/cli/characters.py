"""`tenfoot character`."""

from pathlib import Path

from bot.cli.house_rules import build_house_rules
from bot.cli.rolls import roll_totals
from engine.gameplay.characters import creation
from engine.parsing.sheet_text.new_character import parse_new_character
from engine.parsing.sheet_text.writer import to_json, to_text


def run_character(words: list[str], pack_file: Path | None, ascending: bool, as_json: bool) -> None:
    """Roll the character that `words` describes, buy a starting kit if it needs one, and print its sheet."""
    house_rules = build_house_rules(pack_file, ascending)
    sheet, has_stats = parse_new_character(" ".join(words), None, False, house_rules)
    sheet = creation.initialize_sheet(sheet, has_stats, house_rules.pack, roll_totals)
    if creation.should_offer_kit(sheet, house_rules.pack):
        for purchase in creation.buy_starting_kit(sheet, house_rules.pack):
            sheet = purchase.sheet
    print(to_json([sheet]).decode() if as_json else to_text(sheet, house_rules))
