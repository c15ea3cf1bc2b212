"""Test the pack's classes against the books' tables, which are restated here by bands of levels."""

import pytest

from engine.gameplay.characters import experience
from engine.gameplay.characters.classes import ClassLevel
from engine.models.sheet import Sheet
from engine.packs.loader import load_built_in_pack

BX_PACK = load_built_in_pack("bx")
ATTACK_BONUS_BY_BAND = (0, 2, 5, 7, 9)
DWARF_HALFLING_SAVES = "8 9 10 13 12, 6 7 8 10 10, 4 5 6 7 8, 2 3 4 4 6"
# The hit die, the hit points per level past 9, the number of levels in a band, and each band's saves.
CLASS_TABLES = {
    "Cleric": (6, 1, 4, "11 12 14 16 15, 9 10 12 14 12, 6 7 9 11 9, 3 5 7 8 7"),
    "Dwarf": (8, 3, 3, DWARF_HALFLING_SAVES),
    "Elf": (6, 2, 3, "12 13 13 15 15, 10 11 11 13 12, 8 9 9 10 10, 6 7 8 8 8"),
    "Fighter": (8, 2, 3, "12 13 14 15 16, 10 11 12 13 14, 8 9 10 10 12, 6 7 8 8 10, 4 5 6 5 8"),
    "Halfling": (6, 0, 3, DWARF_HALFLING_SAVES),
    "Magic-User": (4, 1, 5, "13 14 13 16 15, 11 12 11 14 12, 8 9 8 11 8"),
    "Thief": (4, 2, 4, "13 14 13 16 15, 12 13 11 14 13, 10 11 9 12 10, 8 9 7 10 8"),
}
# In hundreds, from level 2.
XP_THRESHOLDS = {
    "Cleric": "15 30 60 120 250 500 1000 2000 3000 4000 5000 6000 7000",
    "Dwarf": "22 44 88 170 350 700 1400 2700 4000 5300 6600",
    "Elf": "40 80 160 320 640 1200 2500 4000 6000",
    "Fighter": "20 40 80 160 320 640 1200 2400 3600 4800 6000 7200 8400",
    "Halfling": "20 40 80 160 320 640 1200",
    "Magic-User": "25 50 100 200 400 800 1500 3000 4500 6000 7500 9000 10500",
    "Thief": "12 24 48 96 200 400 800 1600 2800 4000 5200 6400 7600",
}
ARCANE_SLOTS = "1 2 21 22 221 222 3221 3322 33321 33332 433321 443332 444333 444433"
SPELL_SLOTS = {
    "Cleric": "0 1 2 21 22 2211 22211 33221 33322 44332 44433 55443 55544 65554",
    "Elf": ARCANE_SLOTS,
    "Magic-User": ARCANE_SLOTS,
}
THIEF_SKILLS = {
    "climb": "87 88 89 90 91 92 93 94 95 96 97 98 99 99",
    "treasure traps": "10 15 20 25 30 40 50 60 70 80 90 95 97 99",
    "listen": "2 2 3 3 3 3 4 4 4 4 5 5 5 5",
    "hide": "10 15 20 25 30 36 45 55 65 75 85 90 95 99",
    "move silently": "20 25 30 35 40 45 55 65 75 85 95 96 98 99",
    "open locks": "15 20 25 30 35 45 55 65 75 85 95 96 97 99",
    "pick pockets": "20 25 30 35 40 45 55 65 75 85 95 105 115 125",
}
DEMIHUMAN_SKILLS = {
    "Dwarf": {"listen": 2, "room traps": 2, "stonework": 2},
    "Elf": {"listen": 2, "search": 2},
    "Halfling": {"listen": 2, "hide": 2, "hide in woods": 90},
}


@pytest.mark.parametrize("name", CLASS_TABLES)
def test_every_level(name):
    hit_die, hp_per_high_level, band_size, saves = CLASS_TABLES[name]
    xp = [0, *(100 * int(hundreds) for hundreds in XP_THRESHOLDS[name].split())]
    assert (BX_PACK.classes[name].max_level, BX_PACK.classes[name].hit_die) == (len(xp), hit_die)
    for level_index, required_xp in enumerate(xp):
        class_level = ClassLevel(BX_PACK.classes[name], level_index + 1)
        assert (class_level.required_xp, class_level.attack_bonus) == (
            required_xp,
            ATTACK_BONUS_BY_BAND[level_index // band_size],
        )
        assert " ".join(map(str, class_level.saves.values())) == saves.split(", ")[level_index // band_size]
        assert (class_level.hit_dice_count, class_level.fixed_hp) == (
            min(9, level_index + 1),
            max(0, level_index - 8) * hp_per_high_level,
        )
        slots = SPELL_SLOTS[name].split()[level_index] if name in SPELL_SLOTS else ""
        assert "".join(map(str, class_level.spell_slots)).rstrip("0") == slots.rstrip("0")
        skills = (
            {skill: int(column.split()[level_index]) for skill, column in THIEF_SKILLS.items()}
            if name == "Thief"
            else {}
        )
        skills |= DEMIHUMAN_SKILLS.get(name, {}) | ({"read languages": 80} if skills and level_index >= 3 else {})
        assert {skill: chance.rating for skill, chance in class_level.skills.items()} == skills


@pytest.mark.parametrize("name", CLASS_TABLES)
def test_a_character_climbs_to_the_last_level_and_no_further(name):
    hit_die, hp_per_high_level, *_ = CLASS_TABLES[name]
    sheet = Sheet.from_input({"name": "Al", "class": name, "level": 1, "hp": hit_die, "max_hp": hit_die, "xp": 10**7})
    while experience.can_level_up(sheet, BX_PACK):
        sheet = experience.advance_level(sheet, BX_PACK, lambda dice, _: [int(dice.removeprefix("1d"))])
    max_level = len(XP_THRESHOLDS[name].split()) + 1
    assert (sheet.level, sheet.max_hp) == (
        max_level,
        min(9, max_level) * hit_die + max(0, max_level - 9) * hp_per_high_level,
    )


@pytest.mark.parametrize(
    ("name", "scores", "percent"),
    [
        *(
            ("Fighter", {"str": score}, percent)
            for score, percent in {3: -20, 5: -20, 6: -10, 8: -10, 9: 0, 12: 0}.items()
        ),
        ("Cleric", {"wis": 13}, 5),
        ("Dwarf", {"str": 15}, 5),
        ("Magic-User", {"int": 16}, 10),
        ("Thief", {"dex": 18}, 10),
        ("Elf", {"int": 16, "str": 13}, 10),
        ("Elf", {"int": 13, "str": 18}, 5),
        ("Elf", {"int": 18, "str": 3}, 0),
        ("Halfling", {"dex": 13, "str": 13}, 10),
        ("Halfling", {"dex": 9, "str": 13}, 5),
    ],
)
def test_what_abilities_add_to_xp(name, scores, percent):
    assert (
        experience.get_xp_bonus_percent(Sheet.from_input({"name": "Al", "class": name, "scores": scores}), BX_PACK)
        == percent
    )


def test_turning_moves_one_column_with_each_level():
    turning_results = ["-"] * 5 + [11, 9, 7, "T", "T"] + ["D"] * 12
    for level, row in enumerate(BX_PACK.turning.needed, 1):
        assert row == [turning_results[level + 6 - column] for column in range(8)]
