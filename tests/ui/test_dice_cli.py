"""Test the output of `tenfoot odds`, and that the dice subcommands import no heavy modules."""

import json
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import pytest

from engine import distribution
from tests.support.cli import run_cli


def get_cli_output(*args):
    """Run `tenfoot` with `args`, and return its output."""
    return run_cli(*args).output


@pytest.mark.parametrize(
    ("dice", "expected"),
    [
        ("3d6", {"min": 3, "max": 18, "mean": "21/2"}),
        ("2d6>=7", {"min": 2, "max": 12, "mean": "7", "chance": "7/12"}),
        ("-1d6>=0", {"min": -6, "max": -1, "mean": "-7/2", "chance": "0"}),
    ],
)
def test_odds_as_json(dice, expected):
    assert json.loads(get_cli_output("odds", dice, "--json")) == expected


def test_a_fraction_too_long_for_str_is_printed_whole():
    dice = "10000d6>=35000"
    numerator, denominator = json.loads(get_cli_output("odds", dice, "--json"))["chance"].split("/")
    assert len(denominator) > sys.int_info.default_max_str_digits and (numerator + denominator).isdigit()
    assert Fraction(int(Decimal(numerator)), int(Decimal(denominator))) == distribution(dice).chance


def test_odds_as_a_histogram():
    output_lines = get_cli_output("odds", "2d6", ">=", "8").splitlines()
    assert output_lines[:3] == ["2d6>=8", "Range 2 to 12, mean 7", "Chance of success (#): 42%"]
    assert output_lines[9:11] == [" 7  16.67% " + "-" * 40, " 8  13.89% " + "#" * 34]


def test_a_flat_die_has_even_bars_and_a_rare_success_has_one():
    rows = [line.split() for line in get_cli_output("odds", "d100<=87").splitlines()[4:-1]]
    assert {len(row[-1]) for row in rows} == {40} and rows[0][:4] == ["1", "to", "2", "2.00%"]
    assert "60  <0.01% #\n" in get_cli_output("odds", "10d6>=60")


def test_wide_and_repeated_odds_say_what_they_show():
    output = get_cli_output("odds", "2x100d100")
    assert len(output.splitlines()) < 40 and "left off" in output and "each of the 2 separate rolls" in output


@pytest.mark.parametrize("command_line", ["roll 3d6", "odds 3d6", "check --score 9", "contest 9 9"])
def test_dice_and_checks_load_nothing_heavy(command_line):
    code = f"import sys; from bot.cli import main; main({command_line.split()}); print(*sys.modules)"
    loaded_modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "engine" in loaded_modules and not loaded_modules & {"pydantic", "PIL", "discord", "sqlalchemy"}
