"""Test that a single-key typo in `npc` never makes a character public, in any input or import format."""

import io
import json
import re
from contextlib import suppress

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_file
from engine.models.sheet import Sheet
from engine.parsing.sheet_text.new_character import parse_new_character
from engine.parsing.sheet_text.statline import apply_stat_text, parse_edit_form
from engine.parsing.sheet_text.suggestions import AmbiguousSheetInputError
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()
ADJACENT_KEYS = {"n": "bhjkm ", "p": "ol0", "c": "xdfgv "}
NPC_TYPOS = sorted(
    {"npc"[:offset] + "npc"[offset + 1 :] for offset in range(3)}
    | {"npc"[: offset + 1] + "npc"[offset:] for offset in range(3)}
    | {"pnc", "ncp"}
    | {
        "npc".replace(key, adjacent_key)
        for key, adjacent_keys in ADJACENT_KEYS.items()
        for adjacent_key in adjacent_keys
    }
)
SAMPLE_STATS = ["hp 19", "AC 5", "club 1d10", "attack +4", "str 18", "lurk 2in6", "class Giant", "fighter 4", "lore 14"]
OGRE_SHEET = Sheet(name="Ogre")


def build_workbook(title, rows):
    """Return the bytes of an XLSX file with `rows` in a tab named `title`."""
    workbook, buffer = Workbook(), io.BytesIO()
    workbook.active.title = title
    for row in rows:
        workbook.active.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


def import_sheet(data):
    """Import `data`, which is text or bytes, and return the first sheet."""
    return parse_sheet_file(data.encode() if isinstance(data, str) else data, HOUSE_RULES)[0].sheet


PARSERS_BY_INPUT_METHOD = {
    "name": lambda text: parse_new_character(f"Ogre {text}", None, False, HOUSE_RULES).sheet,
    "stats": lambda text: parse_new_character("Ogre", text, False, HOUSE_RULES).sheet,
    "set": lambda text: apply_stat_text(text, OGRE_SHEET, HOUSE_RULES),
    "form": lambda text: parse_edit_form(text, OGRE_SHEET, HOUSE_RULES),
    "paste": lambda text: import_sheet(f"Name: Ogre\nDEX 9\n{text}"),
}
FILE_BUILDERS = [
    lambda word: f"Name,HP,{word}\nOgre,19,yes",
    lambda word: f"Name,HP,NPC\nOgre,19,{word}",
    lambda word: f"Name,HP\nOgre {word},19",
    lambda word: f"Name,HP\nOgre ({word}),19",
    lambda word: f"Name,Class,HP\nOgre,{word},19",
    lambda word: f"Name,Ogre,Imp\nHP,19,2\n{word},x,x",
    lambda word: f"Name,Ogre\nHP,19\n{word},yes",
    lambda word: f"# Ogre ({word})\nHP 19",
    lambda word: f"Ogre {word}\nHP 19",
    lambda word: f"Name: Ogre\nHP 19\n**{word.strip()}:** yes",
    lambda word: f"Name: Ogre\nHP 19\nnotes: big\n{word}",
    lambda word: f"Name: Ogre\nHP 19\nEquipment: club\n{word}",
    lambda word: json.dumps({"name": "Ogre", "hp": 19, word: True}),
    lambda word: json.dumps({"name": f"Ogre {word}", "hp": 19}),
    lambda word: json.dumps({"name": f"Ogre {word}", "scores": {"str": 9}}),
    lambda word: json.dumps({"format": "tenfoot-sheets", "characters": [{"name": "Ogre", word: True}]}),
    lambda word: build_workbook("Foes", [["Name", "HP", word], ["Ogre", 19, True]]),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=1500)
@given(
    st.sampled_from(list(PARSERS_BY_INPUT_METHOD)),
    st.sampled_from(["npc", *NPC_TYPOS]),
    st.sampled_from([str.lower, str.upper, str.title, "{}:true".format, "({})".format, "{}.".format]),
    st.lists(st.sampled_from(SAMPLE_STATS), max_size=3, unique=True),
    st.integers(0, 3),
    st.sampled_from([", ", " ", "; ", "\n"]),
)
@example("paste", "npc", str.lower, ["lore 14", "club 1d10"], 1, " ")
@example("paste", "npv", str.lower, ["lore 14", "attack +4"], 1, " ")
@example("paste", "npc", "{}:true".format, ["lore 14", "lurk 2in6"], 1, " ")
def test_typed_among_other_stats(input_method, word, transform, stats, index, separator):
    text = separator.join([*stats[:index], transform(word), *stats[index:]])
    # In a pasted sheet, `pc` directly after a number is a count of pieces, as in `Rope 1 pc`.
    assume(not (input_method == "paste" and re.search(r"\d pc\b", text, re.I)))
    with suppress(Refusal):
        assert PARSERS_BY_INPUT_METHOD[input_method](text).npc, text


@pytest.mark.parametrize("word", NPC_TYPOS)
def test_the_first_spelling_offered_for_a_slip_is_the_npc(word):
    for input_method, text in [("name", f"{word}, hp 19"), ("stats", f"hp 19, {word}"), ("set", f"{word}, hp 19")]:
        with pytest.raises(AmbiguousSheetInputError) as exc_info:
            PARSERS_BY_INPUT_METHOD[input_method](text)
        assert PARSERS_BY_INPUT_METHOD[input_method](exc_info.value.spellings[0].removeprefix("Ogre")).npc


@pytest.mark.parametrize("build_file", FILE_BUILDERS)
def test_in_a_file(build_file):
    assert import_sheet(build_file("npc")).npc
    for word in NPC_TYPOS:
        with suppress(Refusal):
            assert import_sheet(build_file(word)).npc, word


@pytest.mark.parametrize(
    "data",
    ["Name,HP,Type\nOgre,19,NPC", "NPCs\nName,HP\nOgre,19", build_workbook("NPCs", [["Name", "HP"], ["Ogre", 19]])],
    ids=["type", "title", "tab"],
)
def test_other_ways_that_a_file_says_so(data):
    assert import_sheet(data) == Sheet(name="Ogre", hp=19, max_hp=19, npc=True)


def test_a_players_sheet_may_speak_of_npcs():
    text = "Name: Al\nType: PC\nHP 4\nNPC reactions: +1\nHe was robbed by a friendly NPC\n\n## NPCs\nBob the smith"
    assert not import_sheet(text).npc
    assert not import_sheet("Name: Al\nHP 4\nHired 2 NPC porters in town").npc
