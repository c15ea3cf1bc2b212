"""`tenfoot fight`."""

import json
from pathlib import Path

from bot.cli import files
from bot.cli.house_rules import build_house_rules
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.simulation import simulate_fights
from engine.importers.sheets.loader import parse_sheet_file
from engine.parsing.stat_blocks.foes import parse_foes


def run_fight(party_file: Path, foes: list[str], pack_file: Path | None, ascending: bool, as_json: bool) -> None:
    """Simulate the living player characters in `party_file` against `foes`, and print the odds."""
    house_rules = build_house_rules(pack_file, ascending)
    sheets = [
        imported.sheet
        for imported in parse_sheet_file(files.read_input_file(party_file), house_rules)
        if not (imported.sheet.dead or imported.sheet.npc)
    ]
    party = [
        PartyCombatant.from_sheet(character_id, sheet, house_rules) for character_id, sheet in enumerate(sheets, 1)
    ]
    simulation = simulate_fights(party, parse_foes(" ".join(foes), house_rules, house_rules.pack), house_rules)
    win_rate, death_rate, wipe_rate = (
        count / simulation.run_count for count in (simulation.win_count, simulation.death_count, simulation.wipe_count)
    )
    if as_json:
        print(json.dumps({"win": win_rate, "death": death_rate, "wipe": wipe_rate, "runs": simulation.run_count}))
    else:
        print(f"The party wins: {win_rate:.1%}\nSomeone dies: {death_rate:.1%}\nEveryone is lost: {wipe_rate:.1%}")
        print(f"±{simulation.margin_of_error:.1%}, from {simulation.run_count:,} fights with weapons only")
