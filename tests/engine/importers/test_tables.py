"""Test the text and file formats of random tables. In these inputs, ` / ` represents a line break."""

import datetime
import io
import json
import re
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from engine.errors import Refusal
from engine.importers.tables.loader import parse_table, parse_table_file
from engine.tables.table import Table, format_range, load_builtin_tables

WOODS_TABLE = "1d6 / 1-3 Rats / 4-5 Bats / 6 Ogre"
TREES_TABLE = "1d4 / 1 Ash / 2 Oak / 3 Elm / 4 Yew"
MOODS_TABLE = "2d6 / 2-5 Angry / 6-8 Wary / 9-12 Kind"


def parse_inline_table(text, dice=None, name="Test"):
    """Parse `text`, in which ` / ` is a line break. Return the table and the skipped lines."""
    return parse_table(name, text.replace(" / ", "\n"), dice)


def summarize_table(table):
    """Return the dice and the entries of `table`, joined with ` / `."""
    return " / ".join([table.dice, *(f"{format_range(entry.low, entry.high)} {entry.text}" for entry in table.entries)])


def capture_error_message(text, dice=None):
    """Return the message of the `Refusal` that parsing `text` must raise."""
    with pytest.raises(Refusal) as exc_info:
        parse_inline_table(text, dice)
    return str(exc_info.value)


def build_workbook(**tabs):
    """Return the bytes of an XLSX file. `tabs` maps each tab's title to its rows."""
    workbook, buffer = Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for title, rows in tabs.items():
        tab = workbook.create_sheet(title)
        for row in rows:
            tab.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("|2d6|Mood| / |**2-5**|Angry| / |**6-8**|Wary| / |**9-12**|Kind|", MOODS_TABLE),
        ("|2d6|Mood| / |-|-| / |**2-5**|_Angry_| / |**6–8**|[Wary](/a_(b) 'c')| / |9-12|<b>Kind</b>|", MOODS_TABLE),
        ("| | | / |-|-| / |**Roll**|**Mood**| / |2-5|[[Angry]]| / |6-8|[[w\\|Wary]]| / |9-12|Kind|", MOODS_TABLE),
        ("2d6 | Mood / ---|--- / 2-5 | Angry / 6-8 | Wary / 9-12 | Kind", MOODS_TABLE),
        ("| 2d6 | Mood | |---|---| | 2-5 | Angry | | 6-8 | Wary | | 9-12 | Kind |", MOODS_TABLE),
        ("┌───┬───┐ / │2d6│Mood│ / ├───┼───┤ / │2-5│Angry│ / │6-8│Wary│ / │9-12│Kind│ / └───┴───┘", MOODS_TABLE),
        ("+--+--+ / |2d6|Mood| / +==+==+ / |2-5|Angry| / +--+--+ / |6-8|Wary| / |9-12|Kind| / +--+--+", MOODS_TABLE),
        ("2d6 / <6 Angry / 6-8 Wary / >=9 Kind", MOODS_TABLE),
        ("Mood (2d6) / 5 or less: Angry / 6 to 8: Wary / 9 or more: Kind", MOODS_TABLE),
        ("|1|Ash|3|Elm| / |2|Oak|4|Yew|", TREES_TABLE),
        ("|1|Ash|3|Elm| / |-|-|-|-| / |2|Oak|4|Yew|", TREES_TABLE),
        ("|d4|Tree|d4|Tree| / |-|-|-|-| / |1|Ash|2|Oak| / |3|Elm|4|Yew|", TREES_TABLE),
        ("|d4|Tree| / |-|-| / |1|Ash| / |2|Oak| /  / |d4|Tree| / |-|-| / |3|Elm| / |4|Yew|", TREES_TABLE),
        ("1 Ash 3 Elm / 2 Oak 4 Yew", TREES_TABLE),
        ("1. Ash / 1. Oak / 1. Elm / 1. Yew", TREES_TABLE),
        ("1.0,Ash / 2.0,Oak / 3.0,Elm / 4.0,Yew", TREES_TABLE),
        ("1,0;Ash / 2,0;Oak / 3,0;Elm / 4,0;Yew", TREES_TABLE),
        ("1.0 Ash / 2.0 Oak / 3.0 Elm / 4.0 Yew", TREES_TABLE),
        ("1- Ash / 2- Oak / 3- Elm / 4- Yew", TREES_TABLE),
        ("(1) Ash / (2) Oak / (3) Elm / (4) Yew", TREES_TABLE),
        ("[1]: Ash / [2]: Oak / [3]: Elm / [4]: Yew", TREES_TABLE),
        ("4 trees / 1 Ash / 2 Oak / 3 Elm / 4 Yew", TREES_TABLE),
        ("d4 Trees / Ash / Oak / Elm / Yew", TREES_TABLE),
        ("Some trees /  / Ash / Oak / Elm / Yew", TREES_TABLE),
        ("Some trees / • Ash / • Oak / • Elm / • Yew", TREES_TABLE),
        ("|Tree| / |-| / |Ash| / |Oak| / |Elm| / |Yew|", TREES_TABLE),
        ("--- / title: Trees / --- / 1. Ash / 2. Oak / 3. Elm / 4. Yew / ---", TREES_TABLE),
        ("Ash,1 / Oak,2 / Elm,3 / Yew,4", TREES_TABLE),
        ('["Ash", "Oak", "Elm", "Yew"]', TREES_TABLE),
        ("1,2 Rats / 3,4 Bats / 5,6 Ogre", "1d6 / 1-2 Rats / 3-4 Bats / 5-6 Ogre"),
        ("1,2,Rats / 3,4,Bats / 5,6,Ogre", "1d6 / 1-2 Rats / 3-4 Bats / 5-6 Ogre"),
        ("|1,2|Rats| / |3,4|Bats| / |5,6|Ogre|", "1d6 / 1-2 Rats / 3-4 Bats / 5-6 Ogre"),
        ("1, 2, 3: Rats / 4 or 5: Bats / 6: Ogre", WOODS_TABLE),
        ("min,max,result / 1,3,Rats / 4,5,Bats / 6,6,Ogre", WOODS_TABLE),
        ("Result;From;To / Rats;1;3 / Bats;4;5 / Ogre;6;", WOODS_TABLE),
        ("Result,Weight / Rats,3 / Bats,2 / Ogre,1", WOODS_TABLE),
        ("Chance\tResult / 3 in 6\tRats / 2 in 6\tBats / 1 in 6\tOgre", WOODS_TABLE),
        ("Result,Weight / Rats,3.0E+00 / Bats,2.0E+00 / Ogre,1.0E+00", WOODS_TABLE),
        ('```json / {"1-3": "Rats", "4-5": "Bats", "6": "Ogre"} / ```', WOODS_TABLE),
        ("|d6|1-3|4-5|6| / |-|-|-|-| / |Beast|Rats|Bats|Ogre|", WOODS_TABLE),
        ("1. Rat /  / Big. /  / 2. Bat /  / Shy. /  / 3. Cat /  / Old.", "1d3 / 1 Rat Big. / 2 Bat Shy. / 3 Cat Old."),
        ("### 1. Rat / Big. / ### 2. Bat / Shy. / ### 3. Cat / Old.", "1d3 / 1 Rat Big. / 2 Bat Shy. / 3 Cat Old."),
        ("d2 | A | B / 1 | **a** | b / 2 | c | d", "1d2 / 1 A: a · B: b / 2 A: c · B: d"),
        ("Woods,,, / d6,1-3,4-5,6 / Beast,Rats,Bats,Ogre", WOODS_TABLE),
        ("Rats,1-3 / Bats,4-5 / Ogre,6", WOODS_TABLE),
        ("Monster|d6 / Rats|1-3 / Bats|4-5 / Ogre|6", WOODS_TABLE),
        ("Rats 1-3 / Bats 4-5 / Ogre 6", WOODS_TABLE),
        ("- 1-3: Rats / - 4-5: Bats / - 6: Ogre", WOODS_TABLE),
        ("* **1-3** Rats / * **4-5** Bats / * **6** Ogre", WOODS_TABLE),
        ("1-3 / Rats / 4-5 / Bats / 6 / Ogre", WOODS_TABLE),
        ("sep=; / Woods;; / ;; / ;d6;Result / ;1-3;Rats / ;4-5;Bats / ;6;Ogre", WOODS_TABLE),
        ("```csv / 1-3,Rats / 4-5,Bats / 6,Ogre / ```", WOODS_TABLE),
        ('{"1-3": "Rats", "4-5": "Bats", "6": "Ogre"}', WOODS_TABLE),
        ('[{"text": "Rats", "weight": 3}, {"text": "Bats", "weight": 2}, {"text": "Ogre", "weight": 1}]', WOODS_TABLE),
        ("- 1-5: Nothing / - 6: Dragon", "1d6 / 1-5 Nothing / 6 Dragon"),
        ("75% Rats / 25% Bats", "1d100 / 1-75 Rats / 76-100 Bats"),
        ("1-5 Rats / 6-0 Bats", "1d10 / 1-5 Rats / 6-10 Bats"),
        ("1-8 Rats / 9 Bats / 0 Ogre", "1d10 / 1-8 Rats / 9 Bats / 10 Ogre"),
        ("1-30 Rats / 31-66 Bats", "1d066 / 1-30 Rats / 31-66 Bats"),
        ("1 - rats; 2 - bats; 3 - 3 cats", "1d3 / 1 rats / 2 bats / 3 3 cats"),
        ("1 - 2 - rats / 3 - 6 cats", "1d3 / 1-2 rats / 3 6 cats"),
        ("1 - 2 rats / 3 - 6 cats", "1d6 / 1-2 rats / 3-6 cats"),
        ("1,2 rats / 2,3 bats", "1d2 / 1 2 rats / 2 3 bats"),
        ("1,Rats, hungry / 2,1,000 bats / 3,Ogre", "1d3 / 1 Rats, hungry / 2 1,000 bats / 3 Ogre"),
        ("1,000 gp / 2,000 gp / A gem", "1d3 / 1 1,000 gp / 2 2,000 gp / 3 A gem"),
        ('1\t"Go," he says / 2\tRun', '1d2 / 1 "Go," he says / 2 Run'),
        ("1 The <beast> flees / 2 [[1d6*10]] or [[2d6*10]]", "1d2 / 1 The <beast> flees / 2 [[1d6*10]] or [[2d6*10]]"),
        ("1 a ` mark / 2 a ` too", "1d2 / 1 a ` mark / 2 a ` too"),
        ("1. Rats /    1. big /    2. small / 2. Bats", "1d2 / 1 Rats 1. big 2. small / 2 Bats"),
        ("d2,Item,Weight / 1,Axe,5 / 2,Bow,2", "1d2 / 1 Item: Axe · Weight: 5 / 2 Item: Bow · Weight: 2"),
        ("Name,HD / Rat,2 / Orc,3", "1d2 / 1 Name: Rat · HD: 2 / 2 Name: Orc · HD: 3"),
    ],
)
def test_the_odds_are_those_given(text, expected):
    assert summarize_table(parse_inline_table(text)[0]) == expected


def test_entries_wrapped_by_a_page():
    table, _ = parse_inline_table(
        "1-2 A pedlar, whose lame mule carries / 20 sacks of meal. He is going to / Harwick and will pay for guards. / "
        "3 Six pilgrims, who sing as they / walk / 4 A tax collector with a half- / starved clerk"
    )
    assert [entry.text for entry in table.entries] == [
        "A pedlar, whose lame mule carries 20 sacks of meal. He is going to Harwick and will pay for guards.",
        "Six pilgrims, who sing as they walk",
        "A tax collector with a half-starved clerk",
    ]


def test_dice_that_are_only_mentioned_do_not_decide():
    entries = " / ".join(f"{number} beast" for number in range(1, 13))
    table, skipped_lines = parse_inline_table(f"Wandering (check 1d6 every 2 turns) / {entries}")
    assert (table.dice, skipped_lines) == ("1d12", ["Wandering (check 1d6 every 2 turns)"])
    for heading in ("d20", "Roll", "#", ""):
        rows = " / ".join(f"|{number}|Orc|{number % 6 + 1}|" for number in range(1, 21))
        table, _ = parse_inline_table(f"|{heading}|Monster|Number (1d6)| / |-|-|-| / {rows}")
        assert (table.dice, table.columns) == ("1d20", ("Monster", "Number (1d6)"))


@pytest.mark.parametrize("row_template", ["{}-{} Room", "{}{},Room", "|{},{}|Room|", "{}\t{}\tRoom"])
def test_d66(row_template):
    table, _ = parse_inline_table(" / ".join(row_template.format(*faces) for faces in product("123456", repeat=2)))
    assert (table.dice, table.entries[6].low, table.entries[6].text) == ("1d66", 21, "Room")


@pytest.mark.parametrize("title", ["Rooms", "d666"])
def test_d666(title):
    table, _ = parse_inline_table(
        " / ".join([title, *("".join(faces) + " Room" for faces in product("123456", repeat=3))])
    )
    assert table.calculate_probabilities() == [Fraction(1, 216)] * 216


@pytest.mark.parametrize("separator_row", ["", " / |-|-|"])
def test_a_header_over_unnumbered_rows_is_not_an_entry(separator_row):
    table, _ = parse_inline_table(f"|Omen|Meaning|{separator_row} / |Crow|Death| / |Hare|Luck|")
    assert summarize_table(table) == "1d2 / 1 Omen: Crow · Meaning: Death / 2 Omen: Hare · Meaning: Luck"


def test_a_column_is_a_table_of_its_own():
    table, skipped_lines = parse_inline_table("|d4|Copper|Gold| / |-|-|-| / |1-3|10 · or so|| / |4|[[2d6]]|2|")
    assert (summarize_table(table), skipped_lines) == ("1d4 / 1-3 Copper: 10 · or so / 4 Copper: [[2d6]] · Gold: 2", [])
    assert summarize_table(table.extract_column("Copper")) == "1d4 / 1-3 10 · or so / 4 [[2d6]]"
    assert summarize_table(table.extract_column("Gold")) == "1d4 / 1-3 — / 4 2"


@pytest.mark.parametrize(
    ("text", "dice", "expected_tables"),
    [
        (
            "|B: d4|X: d%|Tree| / |-|-|-| / ||01-10|Ash| / |1-3|11-50|Oak| / |4|51-00|Elm|",
            None,
            ["1d4 / 1-3 Oak / 4 Elm", "1d100 / 1-10 Ash / 11-50 Oak / 51-100 Elm"],
        ),
        (
            "Day,Night,Beast / 1-5,1,Deer / 6,2-6,Wolf",
            None,
            ["1d6 / 1-5 Deer / 6 Wolf", "1d6 / 1 Deer / 2-6 Wolf"],
        ),
        (
            "d2,Tree,d3,Beast / 1,Ash,1,Rat / 2,Oak,2,Bat / ,,3,Cat",
            None,
            ["1d2 / 1 Ash / 2 Oak", "1d3 / 1 Rat / 2 Bat / 3 Cat"],
        ),
        ("1-6 a / 7 b / 8 c", "d6", ["1d8 / 1-6 a / 7 b / 8 c", "1d6 / 1-6 a / 7 b / 8 c"]),
        ("|d6|Beast| / |1-6|a| / |7-8|b|", None, ["1d8 / 1-6 a / 7-8 b", "1d6 / 1-6 a / 7-8 b"]),
        (
            "Omen,Sign / Crow,Death / Hare,Luck",
            None,
            [
                "1d2 / 1 Omen: Crow · Sign: Death / 2 Omen: Hare · Sign: Luck",
                "1d3 / 1 Omen, Sign / 2 Crow, Death / 3 Hare, Luck",
            ],
        ),
        ("| | | / |-|-| / |Ash|Oak| / |Elm|Yew|", None, ["1d2 / 1 Ash, Oak / 2 Elm, Yew", TREES_TABLE]),
        (
            "1 gain 3 gold / 2 lose 4 gold",
            None,
            ["1d2 / 1 gain 3 gold / 2 lose 4 gold", "1d4 / 1 gain / 2 lose / 3 gold / 4 gold"],
        ),
    ],
)
def test_a_question_offers_the_dice_that_settle_it(text, dice, expected_tables):
    suggestions = re.findall(r"`([^`]+)`", capture_error_message(text, dice).partition("`dice`")[2])
    assert [summarize_table(parse_inline_table(text, suggestion)[0]) for suggestion in suggestions] == expected_tables


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ("Roll,Result / 3-Jan,Rats / 6-May,Bats / 4,Ogre", "Line 2: '3-Jan' .* into a date"),
        ("3-Jan Rats / 6-May Bats / 4 Ogre", "Line 1: .* into a date"),
        ("1,Rats / 2/3/2024,Bats / 4,Ogre", "Line 2: .* into a date"),
        ("d6,Result / l,Rats / 2-3,Bats / 4-6,Ogre", "Line 2: 'l, Rats' has no number"),
        ("d6,Result / 1-3,Rats / 4-6,Bats / ,Ogre", "Line 4: 'Ogre' has no number"),
        ("1 Rats / 2 Bats / Ogre", "Line 3: 'Ogre' has no number"),
        ("1 rats; 2 bats; ogre", "'ogre' has no number"),
        ("|1,3|Rats| / |2|Bats| / |4|Ogre|", "Line 1: .* no number"),
        ("|d2|Beast| / |-|-| / |1|Rats|big| / |2|Bats|", "Line 3 has more cells"),
        ("d6,Result / 1-3, / 4-6,", "Entry 1-3 has 0 characters"),
        ("|Land|Lost|Found| / |-|-|-| / |Fen|1-4|5-6| / |Hill|1-2|3-6|", "Line 3: the rolls run along the row"),
        ("Trees /   Ash /   Oak / Beasts /   Rat", "Line 2: .* rest of the line above"),
        ("1 Rats / 2 Bats / 1 Cats", "overlap at 1"),
        ("Result,% / Rats,50 / Bats,40", "add up to 90%"),
        ("1. # Rats", "at least 2"),
        ("d4,2d6 / 3-Jan,50%", "2 columns of rolls"),
        ("Rats,3 / Bats,1 / Ogre,1", "Result,Weight"),
        ("Result,Weight / Rats,3 / Bats,0", "Line 3: '0' is not a weight"),
        ("Result,Chance / Rats,30% / Bats,60%", "add up to 90%"),
        ("#,Result,Weight / 1,Rats,3 / 2,Bats,1", "numbers or in 'Weight'"),
        ('1,"Rats / 2,Bats / 3,Ogre', "Line 1 .* quotation mark"),
        ("A pedlar with a very lame mule and / two dogs / Rain", "Line 2: .* rest of the line above"),
        ("<table> / <tr><td>1</td></tr> / </table>", "looks like code"),
        ("beasts = [ / 'rat', / 'bat' / ]", "looks like code"),
        ("a / b / " + "> " * 30 + "c", "Line 3: .* nested"),
        ('{"name": "Hob", "hp": 4}', "not a Foundry RollTable"),
        ('{ / "results": [', "broken at line 2"),
    ],
)
def test_what_is_not_understood_is_refused(text, expected_error):
    assert re.search(expected_error, capture_error_message(text))


def test_what_is_not_an_entry_is_listed():
    text = "# Woods / By day. /  / |d2|Beast| / |-|-| / |1|Rat*| / |**Rare**|| / |2|Bat| /  / \\* Bites"
    assert parse_inline_table(text)[1] == ["Woods", "By day.", "d2, Beast", "Rare", "* Bites"]


@pytest.mark.parametrize(
    "text",
    [
        "# Book / ## Trees / |d2|Kind| / |-|-| / |1|Ash| / |2|Oak| /  / ## Wild beasts / 1. Rat / 2. Bat",
        "Trees / 1 Ash / 2 Oak /  / Wild beasts / 1 Rat / 2 Bat",
        "## Trees / - Ash / - Oak / ## Wild beasts / - Rat / - Bat",
        "Trees, / 1,Ash / 2,Oak / , / Wild beasts, / 1,Rat / 2,Bat",
        '{"Trees": ["Ash", "Oak"], "Wild beasts": ["Rat", "Bat"]}',
    ],
)
def test_a_name_picks_one_of_several_tables(text):
    assert "2 tables: 'Trees', 'Wild beasts'" in capture_error_message(text)
    assert summarize_table(parse_inline_table(text, name="trees")[0]) == "1d2 / 1 Ash / 2 Oak"
    table, skipped_lines = parse_inline_table(text, name="Beasts")
    assert summarize_table(table) == "1d2 / 1 Rat / 2 Bat" and "Trees" in skipped_lines


def test_a_workbook():
    woods = [["Woods"], [], ["d6", "Beast"], ["1-3", "Rats"], ["4-5", "Bats"], [6.0, "Ogre"]]
    data = build_workbook(Woods=woods, Trees=[["Ash"], ["Oak"], ["Elm"], ["Yew"]])
    assert summarize_table(parse_table_file("Woods", data, None)[0]) == WOODS_TABLE
    assert summarize_table(parse_table_file("Trees", data, None)[0]) == TREES_TABLE
    with pytest.raises(Refusal, match="'Woods', 'Trees'"):
        parse_table_file("Test", data, None)
    with pytest.raises(Refusal, match=r"Line 1: .* into a date"):
        parse_table_file("Test", build_workbook(Woods=[[datetime.date(2024, 1, 3), "Rats"], [4, "Bats"]]), None)


def test_a_foundry_table():
    results = [
        {"type": 0, "text": "<p>Rats &amp; mice</p><p>[[/r 2d6 # many]]</p>", "weight": 1, "range": [2, 6]},
        {"type": "text", "name": "Bats", "description": "@UUID[Actor.x]{Giant} [[1d4]]", "range": [7, 12]},
        {"type": 2, "text": "Guano", "collection": "world.items", "range": [7, 12]},
    ]
    text = json.dumps({"name": "Cave", "formula": "1d4 + 1d8", "results": results}, indent=2)
    assert (
        summarize_table(parse_inline_table(text)[0])
        == "1d4+1d8 / 2-6 Rats & mice [[2d6]] / 7-12 Bats: Giant [[1d4]]; Guano"
    )
    assert "never rolls 9-12" in capture_error_message(text.replace("1d4 + 1d8", "2d4"))


def test_keys_beside_the_entries_in_json_are_listed():
    text = json.dumps({"name": "Trees", "dice": "d2", "modifier": 2, "entries": ["Ash", "Oak"], "tags": []})
    assert parse_inline_table(text)[1] == ["modifier"]


def test_chances():
    assert parse_inline_table(MOODS_TABLE)[0].calculate_probabilities() == [
        Fraction(10, 36),
        Fraction(16, 36),
        Fraction(10, 36),
    ]
    assert parse_inline_table("1-6 a / 7+ b", "d6")[0].calculate_probabilities() == [1, 0]
    assert load_builtin_tables()["reaction"].calculate_probabilities()[-1] == Fraction(1, 216)


TEXT_FRAGMENTS = [
    *"*_`<>&~|\\[]()#-+:;,.\"' ",
    "1",
    "3 ",
    "4 A",
    "<b>",
    "&amp;",
    "](x)",
    "Gold: ",
    " · ",
    "[[1d6*2]]",
    "é",
]
ENTRY_TEXTS = st.lists(st.sampled_from(TEXT_FRAGMENTS), min_size=1, max_size=8).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(ENTRY_TEXTS, min_size=2, max_size=4),
    st.sampled_from([(1, "1d{}"), (-1, "1d{}-2"), (0, "1d{}-1"), (1, "1d2")]),
    st.sampled_from([(), ("Copper", "*Gold*, 2")]),
)
def test_any_table_reads_back_from_its_text_and_its_json(texts, numbering, columns):
    entries = [{"low": number, "high": number, "text": text} for number, text in enumerate(texts, numbering[0])]
    fields = {"name": "Test", "dice": numbering[1].format(len(texts)), "columns": columns, "entries": entries}
    try:
        table = Table.from_input(fields)
    except Refusal:
        return
    assert parse_table("Test", table.to_text(), None) == (table, [])
    assert parse_table("Test", json.dumps(table.to_json_fields()), None) == (table, [])
    assert Table.from_stored_json(table.model_dump_json(exclude_defaults=True)) == table
