"""Benchmark the simulator's cost per attack against one plain roll: `python -m tests.benchmarks.fights`."""

import sys
from time import process_time

import engine
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.simulation import simulate_fights
from engine.importers.sheets.loader import parse_sheet_text
from engine.parsing.stat_blocks.foes import parse_foes
from engine.rules.house_rules import HouseRules

MAX_COST_RATIO, ROUND_COUNT, FIGHTS_PER_ROUND, ROLLS_PER_ROUND = 4, 15, 200, 10_000
PARTY_SHEETS = [
    "Name: Aldo\nFighter 2, STR 16, HP 13, AC 2, sword 1d8",
    "Name: Bree\nThief 2, DEX 16, HP 6, AC 5, short bow 1d6",
    "Name: Cyn\nCleric 2, STR 10, HP 9, AC 4, mace 1d6",
    "Name: Dag\nDwarf 1, STR 14, HP 8, AC 3, axe 1d8",
    "Name: Ell\nElf 1, STR 13, HP 5, AC 4, spear 1d6",
]


def main() -> bool:
    """Return whether the target is met. Times are CPU time, the minimum of several rounds, and include fight setup."""
    house_rules = HouseRules()
    party = [
        PartyCombatant.from_sheet(character_id, parse_sheet_text(text, house_rules)[0].sheet, house_rules)
        for character_id, text in enumerate(PARTY_SHEETS, 1)
    ]
    foes = parse_foes("6 goblins; ogre", house_rules, house_rules.pack)
    attack_seconds, roll_seconds = [], []
    for _ in range(ROUND_COUNT):
        start = process_time()
        attack_count = simulate_fights(party, foes, house_rules, max_runs=FIGHTS_PER_ROUND).attack_count
        attack_seconds.append((process_time() - start) / attack_count)
        start = process_time()
        for _ in range(ROLLS_PER_ROUND):
            engine.roll("1d20+5")
        roll_seconds.append((process_time() - start) / ROLLS_PER_ROUND)
    ratio = min(attack_seconds) / min(roll_seconds)
    print(
        f"\nFive against seven: {min(attack_seconds) * 1e6:.1f} µs an attack, and {min(roll_seconds) * 1e6:.1f} µs for "
        "1d20+5"
    )
    print(f"  {ratio:.1f}x, {'meets' if ratio <= MAX_COST_RATIO else 'MISSES'} the target of at most {MAX_COST_RATIO}x")
    return ratio <= MAX_COST_RATIO


if __name__ == "__main__":
    sys.exit(not main())
