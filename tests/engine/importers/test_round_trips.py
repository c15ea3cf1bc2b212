"""Test that any sheet round-trips through each serialization format."""

from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.abilities import ABILITIES
from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_file
from engine.models.inventory import InventoryItem, SavedRoll, Skill, Weapon
from engine.models.serialization import dump_sheet, load_sheet
from engine.models.sheet import Sheet
from engine.models.vocabulary import SAVES
from engine.packs.loader import parse_pack
from engine.packs.schema.values import validate_name
from engine.parsing.commands.check_words import validate_new_skill_name
from engine.parsing.sheet_text.statline import parse_edit_form, read_stats
from engine.parsing.sheet_text.writer import format_edit_form, to_csv, to_json, to_text
from engine.rules.house_rules import HouseRules

EDGE_CASE_WORDS = [
    *("@everyone", "<@&1>", "**x", "**x**", "`", "=1+1", "'=x", "-", "O’Brien", "# big", "[a](http://b)", "a|b", "\\"),
    *("Total", "Name", "n/a", "notes:", "str 17", "npc", "Fighter", "remove", "skill", "weapon", "long bow", "poison"),
    *(
        "＂",
        '"',
        "a, b; c",
        "1d6",
        "Ярослав",
        "李白",
        "مريم",
        "İı",
        "lotfp",
        "and",
        "npv",
        "“a”",
        "'a'",
        "xp",
        "Level",
        "__x__",
        "\x1b[0m",
    ),
    *("gold", "gp", "roll", "gear", "torches", "Torch", "sleep", "Sleep", "x2", "(worn)", "6", "dead", "doom", "none"),
    *("witch", "luck", "dex", "spells", "cast"),
]
words = st.sampled_from(EDGE_CASE_WORDS) | st.text(st.characters(codec="utf-8"), min_size=1, max_size=8)
names = st.lists(words, min_size=1, max_size=2).map(" ".join)
scores = st.integers(1, 25)


def make_model_strategy(model, fields):
    """Return a strategy that builds `model` from the strategy `fields`, and discards values that are rejected."""

    def build_model(field_values):
        with suppress(Refusal):
            if model is Skill:
                validate_new_skill_name(validate_name(field_values["name"]))
            return model.from_input(field_values)

    return fields.map(build_model).filter(bool)


def make_skill_strategy(kind, values, **extra_fields):
    """Return a strategy for valid skills of type `kind`, whose value is drawn from `values`."""
    return make_model_strategy(
        Skill, st.fixed_dictionaries({"name": names, "kind": st.just(kind), "value": values, **extra_fields})
    )


skills = (
    make_skill_strategy("trained", st.integers(0, 3), ability=st.sampled_from(list(ABILITIES)))
    | make_skill_strategy("score", scores)
    | make_skill_strategy("x-in-6", st.integers(0, 6))
    | make_skill_strategy("percentage", st.integers(0, 200))
)
damage_dice = st.sampled_from(["1d8", "2d6-1", "1", "1d6!", "2d6kh1", "(1d4+1)*2", "1d6[fire]", "4dF"])
weapon_fields = {"name": names, "damage": damage_dice, "missile": st.booleans(), "to_hit": st.integers(-30, 30)}
counts = st.integers(1, 100_000_000)
saved_roll_dice = st.sampled_from(["2d6+dex", "d20 + str >= 15", "3#1d6", "1d6[fire]", "4dF", "5"])
item_fields = {"name": names, "count": st.just(1) | counts, "worn": st.booleans()}
optional_fields = {
    "class": names,
    "level": st.integers(0, 99),
    "scores": st.dictionaries(st.sampled_from(list(ABILITIES)), scores),
    "hp": st.tuples(st.integers(0, 9999), st.integers(0, 9999)).map(sorted),
    "armour": st.integers(-3, 25),
    "attack": st.integers(-30, 30),
    "saves": st.dictionaries(st.sampled_from(list(SAVES)) | names, scores),
    "skills": st.lists(skills, max_size=3),
    "weapons": st.lists(make_model_strategy(Weapon, st.fixed_dictionaries(weapon_fields)), max_size=3),
    "notes": st.lists(names | st.just(""), max_size=4).map("\n".join),
    "rolls": st.lists(
        make_model_strategy(SavedRoll, st.fixed_dictionaries({"name": names, "dice": saved_roll_dice})), max_size=2
    ),
    "xp": st.integers(0, 100_000_000),
    "coins": st.dictionaries(names, counts, max_size=3),
    "gear": st.lists(make_model_strategy(InventoryItem, st.fixed_dictionaries(item_fields)), max_size=3),
    "prepared": st.lists(names, max_size=3),
    "cast": st.lists(names, max_size=2),
    "retainer": st.booleans(),
    "dead": st.booleans(),
    "npc": st.booleans(),
}
sheets = make_model_strategy(
    Sheet,
    st.fixed_dictionaries({"name": names}, optional=optional_fields).map(
        lambda fields: fields | dict(zip(("hp", "max_hp"), fields.get("hp", ()), strict=False))
    ),
)
CUSTOM_PACKS = (
    'name = "Renamed"\nextends = "bx"\nsaves.death.name = "doom"\nclasses.Witch.like = "Cleric"',
    'name = "Other"\nsaves.poison = {}\nsaves.luck = {}\nmoney = { coins = { marks = 1 }, main = "marks" }',
)
house_rule_sets = st.sampled_from(
    [
        HouseRules(),
        HouseRules(rule="break21", armour_style="ascending"),
        HouseRules(game="none", armour_style="ascending"),
        *(HouseRules(game="own", own_pack=parse_pack(text)) for text in CUSTOM_PACKS),
    ]
)
deterministic_settings = settings(
    derandomize=True, database=None, deadline=None, max_examples=120, suppress_health_check=HealthCheck
)


@deterministic_settings
@given(sheets, house_rule_sets)
def test_the_edit_form_reads_back_equal(sheet, house_rules):
    assert parse_edit_form(format_edit_form(sheet, house_rules), sheet, house_rules, sheet.notes) == sheet
    blank_sheet = Sheet(
        name="x", saves=dict.fromkeys(sheet.saves, 1)
    )  # a key that the pack uses as a name needs the sheet
    assert parse_edit_form(format_edit_form(sheet, house_rules), blank_sheet, house_rules, sheet.notes) == sheet
    # the first release's format, in one text input
    assert parse_edit_form(to_text(sheet, house_rules), sheet, house_rules) == sheet


@deterministic_settings
@given(sheets)
def test_a_stored_sheet_loads_equal(sheet):
    assert load_sheet(dump_sheet(sheet)) == sheet


@deterministic_settings
@given(st.lists(sheets, min_size=1, max_size=2), house_rule_sets)
def test_exports_import_equal(party, house_rules):
    for serialize in (to_json, to_csv):
        assert parse_sheet_file(serialize(party), house_rules) == [(sheet, [], True, 0, True) for sheet in party]


def test_names_that_look_like_dice_or_mojibake():
    sheet = Sheet(name="赶焙钡笺 0Ђ", skills=(Skill(name="1d6 rats", kind="score", value=9),))
    assert read_stats(to_text(sheet), HouseRules()).new_sheet("x") == sheet
    assert parse_sheet_file(to_json([sheet]), HouseRules())[0].sheet == sheet


def test_a_spreadsheet_sees_no_formula():
    assert to_csv([Sheet(name="=1+1")]).splitlines()[1].startswith(b"'=1+1,")
