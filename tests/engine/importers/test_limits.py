"""Test that the parsers do bounded work on any input. `tests/benchmarks/limits.py` measures their run times."""

import datetime
import difflib
import io
import json
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from engine.errors import Refusal
from engine.parsing.sheet_text.writer import to_csv, to_text
from engine.text.normalization import find_closest_match, normalize_unicode
from tests.benchmarks.limits import (
    COMBINING_ACCENTS,
    build_party_csv,
    build_stat_line,
    get_error_message,
    iter_over_limit_cases,
    make_unique_word,
    parse_sheet_upload,
    parse_table_upload,
    parse_typed_sheet,
)


def record_calls(monkeypatch, owner, name):
    """Patch the function `name` of `owner`, and return a list that collects the arguments of each later call."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or original(*args))
    return calls


def test_input_past_each_limit_is_refused_by_name():
    for expected_error, parse, text in iter_over_limit_cases():
        assert expected_error in get_error_message(parse, text)


@pytest.mark.parametrize(
    "accents", [COMBINING_ACCENTS, "\u0f73" * 5000, "\uff9e\u0301" * 5000, "\u0301\u200b" * 5000], ids=len
)
def test_accents_are_sorted_a_few_at_a_time(monkeypatch, accents):
    calls = record_calls(monkeypatch, unicodedata, "normalize")
    normalize_unicode(accents)
    assert max(len(text) for _, text in calls) <= 40


def test_every_accent_is_known_to_be_one():
    for letter in filter(str.isalnum, map(chr, range(sys.maxunicode + 1))):
        assert not unicodedata.combining(unicodedata.normalize("NFKD", letter)[0]) or letter in "\uff9e\uff9f"


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ae\u0301\u0316\u0344\u0f73\uff76\uff9e\u1100\u1161ﷺ", max_size=40))
def test_a_name_is_normalised_whole(name):
    assert normalize_unicode(name) == unicodedata.normalize("NFKC", name)


def test_long_text_keeps_its_accents_on_their_letters():
    assert normalize_unicode("e\u0301\u1100\u1161" * 100) == "é가" * 100


@pytest.mark.parametrize("typo_template", ["{}x", "x{}", "{} "])
def test_a_suggestion_among_thousands_compares_a_few(monkeypatch, typo_template):
    names = [f"{make_unique_word(number)} of the Goblin Guard {number}" for number in range(6000)]
    quick_ratio_calls, ratio_calls = (
        record_calls(monkeypatch, difflib.SequenceMatcher, name) for name in ("quick_ratio", "ratio")
    )
    assert find_closest_match(typo_template.format(names[4321]), names) == names[4321]
    assert len(quick_ratio_calls) <= 100
    assert len(ratio_calls) <= 6


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("abcde", min_size=1, max_size=8), st.lists(st.text("abcde", min_size=1, max_size=8), max_size=6))
def test_a_suggestion_among_a_few_is_the_best(query, names):
    assert [find_closest_match(query, names)] == (difflib.get_close_matches(query, names, 1, 0.75) or [None])


def test_the_fullest_sheet_is_within_the_limits():
    weapons = ", ".join(f"{make_unique_word(number)}s 1d8" for number in range(9))
    sheet = parse_typed_sheet(
        f"{build_stat_line(0, skill_count=30)}, {weapons}, attack +1, SV D12 W13 P14 B15 S16, npc, notes: "
        + "a,\n" * 300
    )
    assert parse_typed_sheet(to_text(sheet).replace("\nskill", "\n\nskill")) == sheet
    assert parse_sheet_upload(to_csv([sheet]))[0].sheet == sheet


def test_a_printed_sheet_may_hold_much_else():
    [imported] = parse_sheet_upload(b"hp 4\n" + b"rope, torch\n" * 500)
    assert (len(imported.skipped_lines), imported.unlisted_skipped_count) == (200, 800)


def test_a_whole_party_lists_only_so_much_of_what_was_left_out():
    imported = parse_sheet_upload(build_party_csv(["Hobby"] * 150, ["darts"] * 150, 3))
    assert [(len(entry.skipped_lines), entry.unlisted_skipped_count) for entry in imported] == [
        (150, 0),
        (50, 100),
        (0, 150),
    ]


@pytest.mark.parametrize(
    "data",
    [
        build_party_csv(["Skills"], ["a" + "\n" * 200 + "a"], 1),
        build_party_csv(["Skills", "Weapons"], ["a;" * 80] * 2, 1),
        build_party_csv(["DEX"] * 200, ["9"] * 200, 1),
        build_party_csv(["Lore"] * 200, ["5%"] * 200, 1),
        json.dumps({"attributes": [], "saves": {}, "skills": [["a," * 200, 1]]}).encode(),
    ],
    ids=["lines", "two cells", "scores", "ratings", "generator"],
)
def test_a_character_has_one_allowance_of_stats(data):
    with pytest.raises(Refusal, match="150 stats"):
        parse_sheet_upload(data)


def test_a_long_heading_is_not_read_as_stats():
    [imported] = parse_sheet_upload(build_party_csv(["a;" * 100], ["5%"], 1))
    assert imported.skipped_lines == ["a;" * 29 + "a…"]


def test_a_workbook_is_read_as_it_is_shown():
    workbook, buffer = Workbook(), io.BytesIO()
    name = CellRichText("H", TextBlock(InlineFont(b=True), "ob"))
    workbook.active.append(["Name", "STR", None, "Climb", "NPC", "Born"])
    workbook.active.append([])
    workbook.active.append([name, 9, None, 0.87, True, datetime.date(2020, 1, 2)])
    workbook.active["D3"].number_format = "0%"
    workbook.save(buffer)
    [imported] = parse_sheet_upload(buffer.getvalue())
    assert imported.sheet == parse_typed_sheet("name Hob, str 9, Climb 87%, npc")
    assert imported.skipped_lines == ["Born: 2020-01-02 00:00:00"]


def test_rolls_are_found_after_unclosed_brackets():
    with pytest.raises(Refusal, match="100 dice"):
        parse_table_upload(b"a\n[[101d6]] [[ [[")


MEMORY_LIMITED_SCRIPT = """
import resource, sys
from tests.benchmarks.limits import UPLOAD_PARSERS, get_error_message, build_costliest_uploads
uploads = build_costliest_uploads()
resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
for what in sys.argv[1:]:
    kind, data = uploads[what]
    print(get_error_message(UPLOAD_PARSERS[kind], data))
"""
ERRORS_BY_COSTLY_UPLOAD = {
    "xlsx: one long string in 50,000 cells": "4 MB of text",
    "xlsx: a part that understates its size": "not a workbook",
    "xlsx: 2,000 tabs of one part": "20 tabs",
    "CSV: 1.6 MB of one-letter skills and weapons": "150 stats",
    "JSON: 240,000 bad scores": "4,000 characters",
    "JSON: two million lists": "250,000 lists",
    "table: 100 KB of stacked accents": "too long",
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_costly_uploads_are_refused_in_little_memory():
    command = [sys.executable, "-c", MEMORY_LIMITED_SCRIPT, *ERRORS_BY_COSTLY_UPLOAD]
    output = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[3])
    for (upload_name, expected_error), output_line in zip(
        ERRORS_BY_COSTLY_UPLOAD.items(), output.splitlines(), strict=True
    ):
        assert expected_error in output_line, upload_name
