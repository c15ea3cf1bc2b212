"""Test importing sheets from files in each format and layout."""

import io
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from openpyxl import Workbook

from engine.documents.uploads import MAX_UPLOAD_BYTES
from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_file, parse_sheet_text
from engine.parsing.sheet_text.statline import read_stats
from engine.parsing.sheet_text.writer import to_json
from engine.rules.house_rules import HouseRules
from tests.support.cli import run_cli

FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "sheets"
HOUSE_RULES = HouseRules()
PARTY_ROWS = [["Name", "Class", "STR", "DEX", "HP", "AC"], ["Zoë", "Elf", 12, 15, 6, 4], ["Hob", "Dwarf", 16, 8, 9, 9]]


def parse_sheet(text):
    """Return a new sheet with the stats in `text`."""
    return read_stats(text, HOUSE_RULES).new_sheet("x")


EXPECTED_PARTY = [
    parse_sheet("name Zoë, Elf, str 12 dex 15 hp 6 ac 4"),
    parse_sheet("name Hob, Dwarf, str 16 dex 8 hp 9 ac 9"),
]


def format_table(rows, separator=",", line_template="{}\n"):
    """Format `rows` as text, with `separator` between cells and each row in `line_template`."""
    return "".join(line_template.format(separator.join(map(str, row))) for row in rows)


def build_workbook(rows):
    """Return the bytes of an XLSX file that contains `rows`."""
    workbook, buffer = Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


def import_fixture(name):
    """Import the sheets in the fixture file `name`."""
    return parse_sheet_file((FIXTURES_DIRECTORY / name).read_bytes(), HOUSE_RULES)


@pytest.mark.parametrize(
    "data",
    [
        format_table(PARTY_ROWS).encode(),
        format_table(PARTY_ROWS, ";", "{}\r\n").encode("cp1252"),
        format_table(PARTY_ROWS, "\t").encode("utf-16"),
        format_table(PARTY_ROWS, "   ").encode(),
        format_table([PARTY_ROWS[0], ["---"] * 6, *PARTY_ROWS[1:]], " | ", "| {} |\n").encode(),
        format_table(zip(*PARTY_ROWS, strict=True)).encode(),
        format_table(PARTY_ROWS).replace("12", "12.0").replace("15", "15 (+1)").encode(),
        build_workbook(PARTY_ROWS),
        build_workbook(zip(*PARTY_ROWS, strict=True)),
        b"Name: Zo\xc3\xab\nElf\nSTR 12 DEX 15 HP 6 AC 4\n\nName: Hob\nDwarf\nSTR 16 DEX 8 HP 9 AC 9",
    ],
    ids=range(10),
)
def test_a_party_in_any_layout(data):
    assert pickle.loads(pickle.dumps(parse_sheet_file(data, HOUSE_RULES))) == [
        (sheet, [], True, 0, False) for sheet in EXPECTED_PARTY
    ]


def test_what_has_no_place_is_listed():
    rows = [
        ["Tuesday game"],
        [*PARTY_ROWS[0], "Spells"],
        ["", "", "(3-18)", "(3-18)"],
        [*PARTY_ROWS[1], 2],
        PARTY_ROWS[2],
        ["Total", 28],
    ]
    first, second = parse_sheet_text(format_table(rows), HOUSE_RULES)
    assert [first.sheet, second.sheet] == EXPECTED_PARTY
    assert first.skipped_lines == ["Spells: 2", "Row 1: Tuesday game", "Row 3: (3-18) (3-18)", "Row 6: Total 28"]


@pytest.mark.parametrize(("other_ac", "armour"), [(16, 1), (3, -2)])
def test_a_column_of_armour_classes_is_read_in_one_style(other_ac, armour):
    assert parse_sheet_text(f"Name,AC\nA,11\nB,{other_ac}", HOUSE_RULES)[0].sheet.armour == armour


@pytest.mark.parametrize(
    "text",
    [
        "Name: Hob\nClass: Dwarf\nSTR: 16    DEX: 8\nHit points: 9\nAC - 9",
        "# Hob the Dwarf\n- **STR:** 16 (+2)\n- **DEX:** 8\n- HP 9, AC 9",
        "Name,Hob\nClass,Dwarf\nSTR,16\nDEX,8\nHP,9\nAC,9",
        "┌────┬───┐\n│ Name │ Hob │ Class │ Dwarf │\n│ STR │ 16 │ +2 │\n│ DEX │ 8 │ -1 │\n│ HP │ 9 │ AC │ 9 │\n└──┴──┘",
        "| Name | Class |\n|-|-|\n| Hob | Dwarf |\n\n| STR | DEX | HP | AC |\n|-|-|-|-|\n| 16 | 8 | 9 | 9 |",
        "Hob\nDwarf\nSTR DEX\n16 8\nHP 9 AC 9\nAge 12\nSpells:\nLevel 1: Sleep\nSpells 2",
    ],
)
def test_one_sheet_as_text(text):
    assert [(entry.sheet, entry.named) for entry in parse_sheet_text(text, HOUSE_RULES)] == [(EXPECTED_PARTY[1], True)]


@pytest.mark.parametrize("name", ["generator-basic.txt", "generator-basic.json"])
def test_the_generator_has_strength_taken_out_of_its_attack(name):
    [(sheet, skipped_lines, has_name, *_)] = import_fixture(name)
    stats = "name Fighter, Fighter, S16 I9 W11 D12 C13 Ch8, hp 7, ac 4, attack 0, SV D12 W13 P14 B15 S16"
    assert (sheet.replace_fields(xp=None), has_name) == (parse_sheet(f"{stats}, gear: spear, 3 Candles"), False)
    assert "Spear" not in " ".join(skipped_lines)


def test_lotfp_counts_armour_from_12_and_keeps_strength_out():
    character = json.loads((FIXTURES_DIRECTORY / "generator-basic.json").read_text())
    character |= {"system": "LotFP", "ac": 14, "thac9": 9, "skills": [["Tinker", 3]]}
    sheet = parse_sheet_text(json.dumps(character), HOUSE_RULES)[0].sheet
    assert (sheet.armour, sheet.attack, sheet.skills) == (2, 2, parse_sheet("Tinker 3in6").skills)


def test_a_foundry_character():
    [(sheet, skipped_lines, *_)] = import_fixture("foundry-character.json")
    assert sheet == parse_sheet(
        "name Pell, Thief 5, str 13 dex 16, death 13, wands 14, hp 3/9, ac 5, attack +2, Short bow 1d6+1 hit +1, "
        "Listen 2in6, Open doors 3in6, Secret doors 1in6, Open locks 35%, gear: leather (worn), short bow, Net"
    )
    assert skipped_lines == ["DEX bonus +1"]


def test_a_foundry_monster_is_an_npc():
    system = {"ac": {"value": 0}, "aac": {"value": 19}, "thac0": {"value": 12}, "hp": {"value": 40, "max": 40}}
    [imported] = parse_sheet_text(json.dumps({"name": "Wyrm", "type": "monster", "system": system}), HOUSE_RULES)
    assert imported.sheet == parse_sheet("name Wyrm, ac 0, attack +7, hp 40, npc")


def test_the_first_export_format_opens_whole():
    """Import the frozen fixture. Never edit it: users keep their exports."""
    imported = import_fixture("export-v1.json")
    exported = json.loads(to_json([entry.sheet for entry in imported]))
    assert exported["characters"] == json.loads((FIXTURES_DIRECTORY / "export-v1.json").read_bytes())["characters"]
    assert not any(entry.skipped_lines for entry in imported)


@pytest.mark.parametrize(
    ("data", "expected_error"),
    [
        (b"Name,STR\nA,9\nB,strong", r"Row 3, column 2 \('STR'\): 'strong'"),
        (b"Name,STR\nA,9 hp 4", "Row 2, column 2"),
        (b"Name,A,B\nSTR,9,90\nHP,1,2", r"Column 3, row 2 \('STR'\)"),
        (b"Name,STR\nSmith, John,9", "Row 2 has 3 cells"),
        (build_workbook([["Name", "STR"], ["A", "=8+1"]]), "Row 2, column 2"),
        (b"Name,STR\n" + b"A,9\n" * 201, "200 characters"),
        (b"17 8 10 7 15 6", "label them"),
        (b"", "empty"),
        (b'{"format": "tenfoot-sheets", "version": 3}', "newer"),
        (b'{"name": "A", "hp": 1, "hp": 2}', "twice"),
        (b'{"name": "A",', "line 1"),
        (b'{"name": "left-pad", "version": "1", "main": "index.js"}', "not a Tenfoot export"),
        (build_workbook([["Name", "STR"], *[{"XFD": ""}] * 9]), "60,000 cells"),
        (rb'{"name": "\ud800"}', "broken character"),
        (b"PK\x03\x04 cut short", "not a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_place_and_cause(data, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_sheet_file(data, HOUSE_RULES)


MEMORY_LIMITED_SCRIPT = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
from engine.errors import Refusal
from engine.rules.house_rules import HouseRules
from engine.importers.sheets.loader import parse_sheet_file
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        parse_sheet_file(path.read_bytes(), HouseRules())
    except Refusal as refusal:
        print(path.name, refusal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_files_past_the_limits_are_refused_in_little_memory(tmp_path):
    zip_bomb = io.BytesIO()
    with zipfile.ZipFile(zip_bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:  # noqa: SIM117
        with archive.open("xl/sharedStrings.xml", "w") as member:
            for _ in range(600):
                member.write(bytes(1_000_000))
    files = {
        "big": (b"x" * (MAX_UPLOAD_BYTES + 1), "limit of 4 MB"),
        "binary": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4000, "not text"),
        "bomb": (zip_bomb.getvalue(), "unpacks past"),
        "deep": (b"[" * 1_000_000, "nested"),
        "line": (b"str " * 900_000, "at most"),
        "rows": (b"Name,STR\n" + b"A,9\n" * 900_000, "2,000 rows"),
        "wide": (b"[" + b"{}," * 1_000_000 + b"{}]", "200 characters"),
    }
    for name, (data, _) in files.items():
        (tmp_path / name).write_bytes(data)
    command = [sys.executable, "-c", MEMORY_LIMITED_SCRIPT, tmp_path]
    output = subprocess.run(
        command, capture_output=True, text=True, check=True, cwd=FIXTURES_DIRECTORY.parents[2]
    ).stdout
    for line, (name, (_, expected_error)) in zip(output.splitlines(), files.items(), strict=True):
        assert line.startswith(name)
        assert expected_error in line


def test_the_command_prints_what_it_read(tmp_path):
    path = tmp_path / "hob.txt"
    assert "can't open" in run_cli("sheet", path).output
    path.write_text("Name: Hob\nSTR 16 HP 9 AC 12")
    [printed_sheet] = json.loads(run_cli("sheet", path, "--json", "--ascending").output)
    assert (printed_sheet["name"], printed_sheet["scores"], printed_sheet["hp"], printed_sheet["armour"]) == (
        "Hob",
        {"str": 16},
        9,
        2,
    )
