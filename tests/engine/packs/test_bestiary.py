"""Test the monsters of the built-in pack, and a server pack's changes to them."""

import pytest

from engine.dice.parser import parse_notation
from engine.errors import Refusal
from engine.packs.loader import load_built_in_pack, parse_pack
from engine.packs.schema.monster_dice import parse_hit_dice
from engine.packs.schema.monsters import Monster

BX_PACK = load_built_in_pack("bx")


def parse_house_pack(text):
    """Parse a pack that extends B/X with the TOML `text`."""
    return parse_pack(f'name = "house"\nextends = "bx"\n{text}')


@pytest.mark.parametrize(
    ("name", "armour", "hp", "attack", "saves", "morale", "xp"),
    [
        ("Goblin", 3, "1d8-1", 0, [14, 15, 16, 17, 18], 7, 5),
        ("Kobold", 2, "1d4", 0, [14, 15, 16, 17, 18], 6, 5),
        ("Bat", 3, "1", -1, [14, 15, 16, 17, 18], 6, 5),
        ("Acolyte", 7, "1d8", 0, [11, 12, 14, 16, 15], 7, 10),
        ("Merchant", 4, "1d8", 0, [12, 13, 14, 15, 16], None, 10),
        ("Ogre", 4, "4d8+1", 4, [10, 11, 12, 13, 14], 10, 125),
        ("Basilisk", 5, "6d8+1", 6, [10, 11, 12, 13, 14], 9, 950),
        ("Cave Bear", 4, "7d8", 6, [12, 13, 14, 15, 16], 9, 450),
        ("Hydra 7", 4, "56", 6, [8, 9, 10, 10, 12], 9, 450),
        ("Red Dragon", 10, "10d8", 8, [6, 7, 8, 8, 10], 10, 2300),
        ("Dragon Turtle", 11, "30d8", 14, [4, 5, 6, 5, 8], 10, 9000),
    ],
)
def test_figures(name, armour, hp, attack, saves, morale, xp):
    monster = BX_PACK.monsters[name]
    assert (monster.armour, monster.hp, monster.attack, [*monster.saves.values()], monster.morale, monster.xp) == (
        armour,
        hp,
        attack,
        saves,
        morale,
        xp,
    )


@pytest.mark.parametrize(
    ("hit_dice", "attack", "xp"),
    [("1/2*", 0, 6), ("1+1", 1, 15), ("7+1*", 7, 850), ("9+1", 8, 900), ("21", 13, 2500), ("22*", 14, 5000)],
)
def test_what_follows_from_hit_dice(hit_dice, attack, xp):
    dice = parse_hit_dice(hit_dice)
    assert (BX_PACK.monster_rules.get_attack_bonus(dice), BX_PACK.monster_rules.calculate_xp(dice)) == (attack, xp)


def test_every_monster_can_be_stored_and_rolled():
    assert len(BX_PACK.monsters) == 233
    for monster in BX_PACK.monsters.values():
        assert Monster.model_validate_json(monster.model_dump_json()) == monster
        for dice in (
            monster.hp,
            monster.appearing,
            monster.in_lair,
            *(attack.damage for routine in monster.attacks for attack in routine),
        ):
            parse_notation(dice or "1")


def test_the_odd_ones():
    monsters = BX_PACK.monsters
    assert monsters["Red Dragon"].attacks[1][0].current_hp
    assert monsters["Rat"].attacks[0][0].per_pack
    assert monsters["Green Slime"].always_hit
    assert monsters["Shrieker"].attacks == ()
    assert (monsters["Wight"].undead, monsters["Wight"].harmed_only_by) == (True, ["silver", "magic"])


@pytest.mark.parametrize(
    ("name", "saves"),
    [
        ("Ghoul", [("paralysis", False)]),
        ("Pit Viper", [("death", False)]),
        ("Hellhound 4", [("breath", True)]),
        ("Gorgon", [("paralysis", False)]),
        ("Ogre", []),
    ],
)
def test_the_save_that_an_attack_calls_for(name, saves):
    riders = BX_PACK.monster_rules.match_riders(BX_PACK.monsters[name].attacks[-1][-1])
    assert [(rider.save, rider.halves) for rider in riders.values()] == saves


def test_a_server_adds_changes_and_removes_monsters():
    pack = parse_house_pack("""
        without = ["monsters.orc", "saves.wands", "saves.breath", "classes.cleric"]
        [monsters]
        goblin = { hit_dice = 4 }
        "Bog Hag" = { armour = 4, hit_dice = "3+1*", attacks = "2 x claw (1-4 + poison)", saves = { spells = 9 } }
    """)
    hag, goblin = pack.monsters["Bog Hag"], pack.monsters["Goblin"]
    assert (hag.attack, hag.xp, hag.saves) == (3, 75, {"death": 12, "paralysis": 14, "spells": 9})
    assert (goblin.hp, goblin.attack, goblin.morale) == ("4d8", 3, 7)
    assert "Orc" not in pack.monsters


@pytest.mark.parametrize(
    ("entry", "expected_error"),
    [
        ("armour = 1", r"`monsters.Eel.hit_dice` is missing"),
        ('armour = 1, hit_dice = "lots"', r"`monsters.Eel.hit_dice`: It should be hit dice"),
        ("hit_dice = 1", r"`monsters.Eel.armour` is missing"),
        ('armour = 1, hit_dice = 1, attacks = "99 x bite (1d6)"', r"`monsters.Eel.attacks`"),
        ('armour = 1, hit_dice = 1, appearing = "some"', r"`monsters.Eel.appearing`"),
        ('armour = 1, hit_dice = 1, save_as = "Bard 2"', r"Eel.save_as"),
        ("armour = 1, hit_dice = 1, saves = { luck = 9 }", r"`monsters.Eel.saves` names 'luck'"),
        ("armour = 1, hit_dice = 1, moral = 9", r"`monsters.Eel.moral`.*Did you mean morale"),
    ],
)
def test_a_fault_names_its_key(entry, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_house_pack(f"[monsters]\nEel = {{ {entry} }}")
