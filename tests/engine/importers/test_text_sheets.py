"""Test importing sheets from wiki pages and spreadsheets.

Unrecognised text must never become a stat, name or weapon.
"""

import subprocess
import sys

import pytest

from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_file, parse_sheet_text
from engine.parsing.sheet_text.statline import read_stats
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()
SAVES_TEXT = "SV D12 W13 P14 B15 S16"
WIKI_PAGE = """
## Mirel -- Level 2 Elf

**Ability Scores** (rolled at the table)

| Stat | Roll | Score | Modifier |
|---|---|---|---|
| STR | 4, 6, 3 | **13** | +1 to hit, 3-in-6 doors |
| DEX | 5, 5, 5 | **15** | +1 AC |

**XP:** 4,100 (Level 3 needs 8,000) | **Alignment:** Lawful

| AC | HP | THAC0 | Saves (D/W/P/B/S) |
|---|---|---|---|
| 4 [15] | **7** (rolled 3+4) | 19 [+0] | 12/13/14/15/16 |

### Equipment

| Item | Weight |
|---|---|
| Chain (AC 5) | 400 |
| [Long bow](weapons.md) (1d6, 70/140/210) | 30 |

### Spells

#### Level 1

| Name | Level | Effect |
|---|---|---|
| Flame dart | 1 | 1d6+1 damage |

### Special abilities

- Hear noise: 2-in-6
- Has a 1-in-6 chance to be lucky

### Retainers

Name: Odo
HP: 3
"""


def parse_sheet(text):
    """Return a new sheet, named Al by default, with the stats in `text`."""
    return read_stats(text, HOUSE_RULES).new_sheet("Al")


def test_a_wiki_page():
    [imported] = parse_sheet_text(WIKI_PAGE, HOUSE_RULES)
    stats = f"name Mirel, Elf 2, str 13, dex 15, ac 4, hp 7, attack 0, {SAVES_TEXT}, Long bow 1d6, Hear noise 2in6"
    assert imported.sheet == parse_sheet(f"{stats}, xp 4100")
    assert {"Chain (AC 5) 400", "HP: 3", "Alignment: Lawful"} <= set(imported.skipped_lines)


def test_a_page_with_a_heading_for_each_character():
    page = "# The company\n\n" + WIKI_PAGE + "\n## Tam, Thief 1\n\n### Combat\n\n**HP:** 3 | **AC:** 7 | STR 9\n"
    first, second = parse_sheet_text(page, HOUSE_RULES)
    assert (first.sheet, second.sheet) == (
        parse_sheet_text(WIKI_PAGE, HOUSE_RULES)[0].sheet,
        parse_sheet("name Tam, Thief 1, hp 3, ac 7, str 9"),
    )


@pytest.mark.parametrize(
    ("text", "stats", "skipped_lines"),
    [
        ("|Stat|Roll|Score|\n|-|-|-|\n|STR|4, 6, 3|13|", "str 13", ["4, 6, 3"]),
        ("|Stat|Roll|Score|\n|STR|4, 6, 3|13|", "str 13", ["4, 6, 3"]),
        ("HP 4\nNA 2d6\nDam 1d6\nNumber Appearing: 1d4", "hp 4", ["NA 2d6", "Dam 1d6", "Number Appearing: 1d4"]),
        ("AC 4\nHit Points: 1d8+2\nHoard Class: XIX", "ac 4", ["Hit Points: 1d8+2", "Hoard Class: XIX"]),
        ("AC 4\nStarting gold 3d6\nWeapons: Grief 1d8", "ac 4, Grief 1d8", ["Starting gold 3d6"]),
        ("AC 4\nGear: chain mail (AC 5)", "ac 4, gear: chain", ["chain mail: (AC 5)"]),
        ("Gear: chain mail (AC 5)\nHP 4", "hp 4, gear: chain", ["chain mail: (AC 5)"]),
        ("Without a shield AC 5\nAC 4", "ac 4", ["Without a shield AC 5"]),
        ("STR 13\nStrength: +1 to hit", "str 13", ["Strength: +1 to hit"]),
        ("Level: 2\nNext level: 4000\nLevel 3 comes with a title", "level 2", None),
        ("HP: 8\nCurrent HP: 5", "hp 5/8", []),
        ("Armor Class (AC): 5\nHit Points (current/max): 3/4", "ac 5, hp 3/4", []),
        ("Saves (D/W/P/B/S): 12/13/14/15/16", SAVES_TEXT, []),
        ("Saves (B/D/P/W/S): 15/12/14/13/16", SAVES_TEXT, []),
        ("|D|W|P|B|S|\n|-|-|-|-|-|\n|12|13|14|15|16|", SAVES_TEXT, []),
        ("|Weapon|Damage|Cost|\n|-|-|-|\n|Axe|1d6|4|\n|Net|-|1|", "Axe 1d6", None),
        ("Sword +1 (1d8+1)", "Sword +1 1d8+1", []),
        ("STR 9\nHis mule has AC 7 and HP 9.\nDodge: AC -2", "str 9", None),
        ("Lawful, STR 9 (AC 7, HP 9)", "str 9, ac 7, hp 9", None),
        ("Level: 1\nLevel 2 spells: none\nOpen doors: 1-2 on d6", "level 1, Open doors 2in6", None),
        ("== Saves ==\n12 Poison\\\\\n|Spells/Spell-like Devices|15|", "poison 12, spells 15", []),
        ("║ HP (1d6+1)  3 ║ AC 6 ║\n║ AC  9  8  7  6  5 ║", "hp 3, ac 6", ["AC 9 8 7 6 5"]),
        ("|Stat|Max|Current|\n|-|-|-|\n|HP|9|4|\n|STR|12||", "hp 4/9, str 12", []),
        ("HP 4\nNotes: Shy.\nOwes 5 gp.\nAC 5", "hp 4, ac 5, notes: Shy.\nOwes 5 gp.", []),
    ],
)
def test_one_sheet(text, stats, skipped_lines):
    [imported] = parse_sheet_text(f"Name: Al\n\n{text}", HOUSE_RULES)
    assert imported.sheet == parse_sheet(stats)
    assert imported.skipped_lines == skipped_lines or (skipped_lines is None and imported.skipped_lines)


@pytest.mark.parametrize(
    "title",
    [
        "Ada - Level 3 Elf",
        "# Ada, 3rd level Elf",
        "**Ada** (Elf 3)",
        "Ada the Elf\nLevel 3",
        "Ada: Elf 3",
        "---\ntags: [pc]\nhp: 4\n---\n# Ada\n[[Elf]] 3",
    ],
)
def test_a_title(title):
    assert parse_sheet_text(f"{title}\nHP 4", HOUSE_RULES)[0].sheet == parse_sheet("name Ada, Elf 3, hp 4")


@pytest.mark.parametrize(
    "first_line", ["Well, here is my character:", "Home; The Deep Caves", "## Combat", "Human Fighter"]
)
def test_a_first_line_need_not_be_a_name(first_line):
    assert not parse_sheet_text(f"{first_line}\nHP 4", HOUSE_RULES)[0].named


def test_plain_titles_divide_characters():
    text = "Ada / Elf 1 CN\nSTR 9 HP 4\n\nBo, Lawful Dwarf 2\nSTR 12 HP 9"
    assert [(imported.sheet.name, imported.sheet.level) for imported in parse_sheet_text(text, HOUSE_RULES)] == [
        ("Ada", 1),
        ("Bo", 2),
    ]


def test_a_party_over_several_markdown_tables():
    page = (
        "|Name|STR|HP|\n|-|-|-|\n|Al|9|4|\n|Bo|8|3|\n\n|Name|Poison|Wands|Breath|\n|-|-|-|-|\n|Bo|11|12|13|\n\n"
        "|Loot|Worth|\n|-|-|\n|Gem|5|"
    )
    al, bo = parse_sheet_text(page, HOUSE_RULES)
    assert bo.sheet == parse_sheet("name Bo, str 8, hp 3, poison 11, wands 12, breath 13")
    assert al.skipped_lines == ["Row 10: Loot | Worth", "Row 12: Gem | 5"]


def test_known_columns_need_not_be_neighbours():
    assert parse_sheet_text("Name,Player,HP\nAl,Jo,4\nBo,Sam,5", HOUSE_RULES)[0].sheet == parse_sheet("hp 4")


@pytest.mark.parametrize(
    ("headings", "cells", "stats"),
    [
        ("AC", "5 (chain)", "ac 5"),
        ("HP,Current HP", "8,5", "hp 5/8"),
        ("HP,Max", "5,8", "hp 5/8"),
        ("Class", "Thief 2", "Thief 2"),
        ("Saves (D/W/P/B/S)", "12/13/14/15/16", SAVES_TEXT),
        ("Saves", "D12 W13 P14 B15 S16", SAVES_TEXT),
        ("D,W,P,B,S", "12,13,14,15,16", SAVES_TEXT),
        ("Weapon,Damage", "Sword +1,1d8+1", "Sword +1 1d8+1"),
        ("Weapon 1,Dmg,Weapon 2,Dmg", "Axe,1d6,Sling,d4", "Axe 1d6, Sling 1d4"),
        ("Damage,Weapon", "1d6,Axe", "Axe 1d6"),
        ("Weapons", "Sword +1 (1d8+1)", "Sword +1 1d8+1"),
    ],
)
def test_a_partys_columns(headings, cells, stats):
    csv_text = f"Name,STR,{headings}\nAl,9,{cells}"
    rows = [line.split(",") for line in csv_text.splitlines()]
    rows[1:] = [["-"] * len(rows[0]), ["**[Al](al.md)**", *rows[1][1:]]]
    markdown_text = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    assert (
        parse_sheet_text(csv_text, HOUSE_RULES)[0].sheet
        == parse_sheet_text(markdown_text, HOUSE_RULES)[0].sheet
        == parse_sheet(f"str 9, {stats}")
    )


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ("Name: Al\nAC 4\n\n**AC:** 5", "Line 2 and line 4 give AC twice"),
        ("Name: Al\nClass: Elf\nClass: Thief", "Line 2 and line 3 give class twice"),
        ("Name: Al\nSTR: 4, 6, 3", "Line 2: .* more numbers"),
        ("Name: Al\nSTR 90", "Line 2: STR"),
        ("Name,Al\nHP,14-Sep", "Line 2: .* date"),
        ("Name,Al\nHP,Sep-14", "Line 2: .* date"),
        ("Name,HP\nAl,9/14/2026", "Row 2, .* date"),
        ("Name,HP\nAl,14-Sep", "Row 2, .* date"),
        ('Name,HP,Notes\nAl,4,ok\nBo,5,"tall\nCy,6,short', "Row 3 has a quotation mark"),
        ('Name,HP,Notes\nAl,4,"tall\nBo,5,"short"\nCy,6,', "Row 2 has a quotation mark"),
        pytest.param("|Name|HP|\n|-|-|\n" + f"|{'a' * 1000}|1|\n" * 100, "100,000 characters", id="long"),
        ("Name,HP\n#REF!,4\nAl,5", "Row 2, .* formula"),
    ],
)
def test_a_refusal_names_the_line(text, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_sheet_text(text, HOUSE_RULES)


@pytest.mark.parametrize(
    "data",
    [
        "#,Name,HP\n1,Zoë,4".encode("utf-8-sig"),
        "• Name: Zoë\n• HP 4".encode("cp1252"),
        "Name,HP\nZoë,4".encode(),
        "Name,HP\nZoe\u0308,4".encode(),
        "Name\tHP\r\nZoë\t4".encode("utf-16"),
    ],
)
def test_accents_survive_the_usual_encodings(data):
    assert parse_sheet_file(data, HOUSE_RULES)[0].sheet == parse_sheet("name Zoë, hp 4")


def test_the_bot_starts_and_reads_plain_stats_without_markdown():
    script = (
        "import sys, bot.app, bot.cogs.sheets; from engine.parsing.sheet_text.statline import *;"
        "read_stats('AC 5 [14]', HouseRules()); sys.exit('engine.documents.markdown' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_what_is_struck_out_is_not_read():
    assert parse_sheet_text("Name: Al\nHP ~~9~~ 5", HOUSE_RULES)[0].sheet.hp == 5
