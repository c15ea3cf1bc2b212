"""Test the rendering of sheets and import previews."""

import pytest

from bot.ui.sheet_text import format_import_preview, format_sheet_blocks
from engine.models.sheet import SHEET_FIELDS, Sheet
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()


@pytest.mark.parametrize("key", SHEET_FIELDS)
def test_every_field_is_shown(key):
    full_sheet = Sheet.from_input({name: field.example for name, field in SHEET_FIELDS.items()})
    sheet_without_field = full_sheet.model_copy(update={key: "" if key == "name" else SHEET_FIELDS[key].default})
    assert format_sheet_blocks(full_sheet, HOUSE_RULES) != format_sheet_blocks(sheet_without_field, HOUSE_RULES)


def test_the_death_save_is_called_the_poison_save():
    assert (
        format_sheet_blocks(Sheet(name="Al", saves={"death": 12}), HOUSE_RULES)[1].source
        == "**Saves** poison\N{NO-BREAK SPACE}12"
    )


def test_a_preview_counts_what_is_not_listed():
    assert "1,800 other things" in format_import_preview([Sheet(name="Al")], ["rope"], HOUSE_RULES, t"", 1800).source
