"""Test dice notation at and beyond each limit."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from engine import Refusal, roll
from engine.dice.source import ScriptedDice

OVER_LIMIT_CASES = [
    ("roll", "1d6 #" + "a" * 496, "500 characters"),
    ("roll", "10001d6", "10,000 dice"),
    ("roll", "9" * 400 + "d6", "10,000 dice"),
    ("roll", "5000d6; 5001d6", "10,000 dice"),
    ("roll", "50x201d6", "10,000 dice"),
    ("roll", "9000d6!", "10,000 dice"),
    ("roll", "5001d66", "10,000 dice"),
    ("roll", "1d1000000rr>=2", "10,000 dice"),
    ("roll", "1d1000001", "1,000,000 sides"),
    ("roll", "51x1d6", "50 rolls"),
    ("roll", ";".join(["d6"] * 51), "50 rolls"),
    ("roll", "(" * 33 + "1d6" + ")" * 33, "32 levels"),
    ("roll", "-" * 490 + "1d6", "32 levels"),
    ("roll", "9" * 400, "for a number"),
    ("roll", "*".join(["1d1000000"] * 40), "for a total"),
    ("distribution", "10000d1000000", "Exact odds"),
    ("distribution", "1000d100kh500", "Exact odds"),
    ("distribution", "1d1000000!", "Exact odds"),
    ("distribution", "1d1000000*1d1000000", "Exact odds"),
    ("distribution", "1*(2d900000*2)", "Exact odds"),
    ("distribution", "+".join(["100d100"] * 60), "Exact odds"),
]

MEMORY_LIMITED_SCRIPT = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
import engine
for function, dice, _ in json.load(sys.stdin):
    try:
        getattr(engine, function)(dice)
        print("allowed")
    except engine.Refusal as refusal:
        print(str(refusal).splitlines()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_input_past_each_limit_is_refused_within_512_mb():
    output = subprocess.check_output(
        [sys.executable, "-c", MEMORY_LIMITED_SCRIPT],
        input=json.dumps(OVER_LIMIT_CASES),
        text=True,
        cwd=Path(__file__).parents[3],
    )
    for (_, dice, expected_error), output_line in zip(OVER_LIMIT_CASES, output.splitlines(), strict=True):
        assert expected_error in output_line, dice


@pytest.mark.parametrize(
    ("dice", "total"),
    [
        ("1d1 #" + "a" * 495, 1),
        ("10000d1", 10_000),
        ("50x200d1", 10_000),
        ("1d1000000*0", 0),
        ("(" * 32 + "1d1" + ")" * 32, 1),
    ],
    ids=["characters", "dice", "rolls", "sides", "brackets"],
)
def test_input_at_each_limit_is_rolled(dice, total):
    assert roll(dice).total == total


def test_whether_a_roll_is_allowed_never_depends_on_its_dice():
    assert roll("9523d20ro1", ScriptedDice([1] * 2 * 9523)).total == 9523
    with pytest.raises(Refusal, match="10,000 dice"):
        roll("1000d100rr<=50!>=52", ScriptedDice([51] * 1000))
