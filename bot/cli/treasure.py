"""`tenfoot treasure`."""

import json
from pathlib import Path

from bot.cli.house_rules import build_house_rules
from bot.cli.rolls import roll_totals
from bot.ui.hoards import iter_appraisal_lines
from bot.ui.layout import join_lines
from bot.ui.markdown import strip_markdown
from engine.gameplay.treasure.rolling import roll_treasure
from engine.parsing.commands.treasure import parse_treasure_request


def run_treasure(types: list[str], pack_file: Path | None, as_json: bool) -> None:
    """Roll the treasure `types`, and print the hoard and its value."""
    pack = build_house_rules(pack_file).pack
    hoard = roll_treasure(parse_treasure_request(" ".join(types), pack), pack, roll_totals)
    if as_json:
        valuables = {valuable.name: valuable.worth for valuable in hoard.valuables}
        magic_kinds = [item.kind for item in hoard.magic]
        print(
            json.dumps(
                {
                    "coins": hoard.coins,
                    "valuables": valuables,
                    "magic": magic_kinds,
                    "worth": hoard.calculate_value(pack),
                }
            )
        )
    else:
        print(strip_markdown(join_lines(*iter_appraisal_lines(hoard, hoard.calculate_value(pack), pack.money.main))))
