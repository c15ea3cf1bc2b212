"""Test the reports of `/odds` for dice, checks and contests."""

import pickle
import re
from decimal import Decimal
from fractions import Fraction

import pytest

from bot.ui.markdown import strip_markdown
from bot.ui.odds import build_check_report, build_contest_report, build_dice_report, build_rules_report
from bot.ui.shares import format_percentages
from engine.rules.checks import Check
from engine.rules.contests import Contest
from engine.rules.mechanics import CHECK_RULES
from engine.text.normalization import get_utf16_length


def build_strength_check(score, rule="ladder", **fields):
    """Build a STR check for `score` under `rule`. `fields` sets other fields of `Check`."""
    return Check(rule, "STR", score, rating=2 if rule == "in6" else None, **fields)


def validate_report(report):
    """Return the plain text of `report`.

    Assert that it fits Discord's limits, can be pickled, and has ASCII alt text.
    """
    assert pickle.loads(pickle.dumps(report)) == report
    assert get_utf16_length(report.text.source) <= 4000
    assert report.chart.png.startswith(b"\x89PNG")
    assert report.chart.alt_text.isascii() and 0 < len(report.chart.alt_text) <= 1024
    return strip_markdown(report.text)


@pytest.mark.parametrize(
    ("dice", "expected"),
    [
        ("4d6kh3", "Range 3 to 18 · Mean 12.24"),
        ("2d6+1>=9", "Success: 42% · 5 in 12"),
        ("1d8+str # 火", "Range 3 to 10"),
        ("6x3d6", "each of the 6 separate rolls"),
        ("d6>=1", "Success: certain"),
        ("d6>=7", "Success: impossible"),
        ("5", "Range 5 to 5"),
        ("d20*1000000000", "Mean 10,500,000,000"),
        ("6000d6>=35999", "Success: under 0.1%"),
    ],
)
def test_dice(dice, expected):
    assert expected in validate_report(build_dice_report(dice, (("str", 2),)))


def test_alt_text_names_the_totals_that_succeed():
    assert "9 to 13, succeed" in build_dice_report("2d6+1>=9", ()).chart.alt_text


def test_a_check_comes_with_its_neighbours():
    text = validate_report(build_check_report("Brynn", build_strength_check(17, dc=2)))
    assert "Success: 74% · 20 in 27" in text
    assert "DC 2 (Good) · 74% ←\nDC 3 (Great) · 26%" in text
    assert "DC 2 (target 23) · 75% ←" in validate_report(
        build_check_report("Brynn", build_strength_check(17, "break21", dc=2))
    )


@pytest.mark.parametrize("rule", CHECK_RULES)
@pytest.mark.parametrize("dc", [-9, 0, 9])
def test_neighbours_stay_within_the_dcs_that_can_be_typed(rule, dc):
    text = validate_report(build_check_report("", build_strength_check(12, rule, dc=dc)))
    assert text.count("←") == 1 and "DC 10" not in text and "DC -10" not in text


def test_contests():
    uneven_text = validate_report(
        build_contest_report("Brynn", Contest(build_strength_check(18), build_strength_check(10)))
    )
    assert (
        "Wins: 99.6%" in uneven_text
        and "tie goes to the stronger side, STR 18" in uneven_text
        and "Draws" not in uneven_text
    )
    assert "Draws: 5% · 1 in 20" in validate_report(
        build_contest_report("Brynn", Contest(build_strength_check(9, "d20"), build_strength_check(9, "d20")))
    )


@pytest.mark.parametrize("rule", CHECK_RULES)
def test_the_ends_of_a_contest_add_up_to_100(rule):
    for score in range(3, 19):
        report = build_contest_report("", Contest(build_strength_check(score, rule), build_strength_check(14, rule)))
        for text in (report.text.source, report.chart.alt_text):
            text = text.replace("certain", "100%").replace("over 99.9", "100").replace("under 0.1", "0")
            assert sum(map(Decimal, re.findall(r"([\d.]+)%", text))) == 100, text


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ([1, 3], ["25%", "75%"]),
        ([33, 167], ["16.5%", "83.5%"]),
        ([19, 2, 19], ["47.5%", "5%", "47.5%"]),
        ([575, 146, 575], ["44.4%", "11.2%", "44.4%"]),
        ([1, 249], ["0.4%", "99.6%"]),
        ([1, 9999], ["under 0.1%", "over 99.9%"]),
        ([1, 0], ["certain", "impossible"]),
        ([1, 1, 1], ["33.4%", "33.3%", "33.3%"]),
    ],
)
def test_shares_of_a_whole(weights, expected):
    assert format_percentages([Fraction(weight, sum(weights)) for weight in weights]) == expected


def test_every_rule_side_by_side():
    checks_text = validate_report(
        build_rules_report("Brynn", {rule: build_strength_check(17, rule, dc=2) for rule in CHECK_RULES})
    )
    assert "ladder 74%\nbreak21 75%" in checks_text
    contests = {rule: Contest(build_strength_check(18, rule), build_strength_check(10, rule)) for rule in CHECK_RULES}
    assert "\nd20 66%" in validate_report(build_rules_report("Brynn", contests))


def test_names_cannot_format_or_ping():
    name, contest = "@everyone **x", Contest(build_strength_check(9), build_strength_check(9))
    for report in (
        build_check_report(name, build_strength_check(9)),
        build_contest_report(name, contest),
        build_rules_report(name, {"d20": contest}),
    ):
        assert r"\@everyone \*\*x" in report.text.source
