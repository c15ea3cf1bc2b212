"""`tenfoot roll`."""

import json

import engine


def run_roll(dice: list[str], as_json: bool) -> None:
    """Roll the expression `dice`, and print the result."""
    rolls = engine.roll(" ".join(dice))
    print(json.dumps(rolls.to_log_fields()) if as_json else rolls)


def roll_totals(dice: str, _label: str) -> list[int]:
    """Roll `dice` and return its totals. This is the roll callback for engine procedures such as character creation."""
    return list(engine.roll(dice).totals)
