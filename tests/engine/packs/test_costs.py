"""Packs share what they inherit, merge in linear time, and have limits at import."""

import gc
import tracemalloc

import pytest

from engine.errors import Refusal
from engine.packs import loader
from engine.packs.loader import load_built_in_pack, parse_pack, parse_stored_pack, read_built_in_toml
from engine.packs.memory import measure_pack_bytes
from engine.packs.schema.name_index import make_lookup_key
from tests.pack_shapes import (
    HEADER,
    format_array,
    generate_names,
    make_immune_pack,
    make_importable_packs,
    make_legacy_packs,
)


def measure_retained_bytes(text):
    """Return the memory that parsing and measuring `text` retains according to tracemalloc, and the measured size."""
    measure_pack_bytes(parse_stored_pack(text))  # fills the caches that all packs share
    gc.collect()
    tracemalloc.start()
    try:
        pack = parse_stored_pack(text)
        measured_bytes = measure_pack_bytes(pack)
        gc.collect()
        return tracemalloc.get_traced_memory()[0], measured_bytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("line", "max_bytes"),
    [
        ("move = 90", 10_000),
        ("classes.thief.hit_die = 6", 20_000),
        ("monsters.Hag = { armour = 4, hit_dice = 3 }", 100_000),
        ('without = ["equipment.Sword"]', 100_000),
    ],
)
def test_a_one_line_house_rule_costs_kilobytes(line, max_bytes):
    assert max(measure_retained_bytes(HEADER + line)) < max_bytes


def test_the_measured_size_is_close_to_the_retained_memory():
    retained_bytes, measured_bytes = measure_retained_bytes(make_immune_pack(2600))
    assert measured_bytes == pytest.approx(retained_bytes, rel=0.25)


def test_a_class_shares_the_tables_of_the_class_that_it_is_like():
    classes = parse_pack(make_immune_pack(50) + '[classes.C]\nlike = "A"').classes
    assert classes["C"].immune is classes["A"].immune
    assert classes["B"].immune["aa"] is classes["A"].immune["aa"]


def test_an_inherited_monster_follows_changed_rules_and_classes():
    pack = parse_pack(HEADER + "monster_rules.hit_die = 6\nclasses.Cleric.saves.death = 3")
    assert (pack.monsters["Acolyte"].hp, pack.monsters["Acolyte"].saves["death"]) == ("1d6", 3)


def test_extending_a_pack_does_not_modify_it():
    removed = format_array(["saves.wands", "classes.Cleric", "equipment.Sword", "skills.hide", "saves.death.name"])
    parse_pack(f'{HEADER}without = {removed}\nclasses.Thief.like = "Elf"\nmonsters.bat.armour = 9')
    expected = parse_pack(read_built_in_toml("bx")).model_dump()
    assert load_built_in_pack("bx").model_dump() == parse_pack('name = "bx"\nextends = "bx"').model_dump() == expected


@pytest.mark.parametrize("description", ["2,600 immune keys in two classes", "one table in 3,000 spellings"])
def test_merging_normalizes_each_key_a_constant_number_of_times(monkeypatch, description):
    text, normalized_keys = make_legacy_packs()[description], []
    monkeypatch.setattr(loader, "cache", lambda function: function)
    monkeypatch.setattr(loader, "make_lookup_key", lambda key: normalized_keys.append(key) or make_lookup_key(key))
    parse_stored_pack(text)
    assert 0 < len(normalized_keys) < 4 * text.count("\n")


@pytest.mark.parametrize("description", make_legacy_packs())
def test_a_pack_past_a_limit_loads_but_cannot_be_imported(description):
    text = make_legacy_packs()[description]
    assert parse_stored_pack(text).name == "Large"
    with pytest.raises(Refusal, match="The limit is"):
        parse_pack(text)


@pytest.mark.parametrize("description", make_importable_packs())
def test_a_pack_at_the_limits_can_be_imported(description):
    assert parse_pack(make_importable_packs()[description]).name == "Large"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("start.kit = [" + "[]," * 101 + "]", "`start.kit` has 101 entries"),
        ("classes.thief.xp_bonus = [" + "{percent = 5, needs = {}}," * 101 + "]", "xp_bonus` has 101 entries"),
        ("money.change = " + format_array(["cp"] * 101), "`money.change` has 101 entries"),
        ("".join(f"money.coins.{name} = 1\n" for name in generate_names(97, "q")), "`money.coins` has 102 entries"),
        (make_immune_pack(60).removeprefix(HEADER), "`classes.B.immune` has 120 entries"),
        ("without = " + format_array(generate_names(1001)), "`without` has 1,001 entries"),
        ("a" + ".a" * 9 + " = 1", "nested more than 8"),
    ],
    ids=lambda value: value[:30],
)
def test_every_list_and_table_has_a_limit(lines, expected):
    with pytest.raises(Refusal, match=expected):
        parse_pack(HEADER + lines)
