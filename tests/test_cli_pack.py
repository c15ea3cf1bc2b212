"""Test the subcommands that prepare a game without Discord: `monster`, `treasure`, `character` and `pack`."""

import json
import subprocess
import sys

import pytest

from engine.packs.loader import load_built_in_pack, parse_pack
from tests.support.cli import run_cli

PACK_TOML = """
name = "Ours"
extends = "bx"
armour_style = "ascending"
classes.Ranger = { like = "Fighter" }
monsters."Bog Hag" = { armour = 4, hit_dice = "3", attacks = "claw 1d6" }
"""


@pytest.fixture
def pack_path(tmp_path):
    """Return the path of a file that contains `PACK_TOML`."""
    (path := tmp_path / "ours.toml").write_text(PACK_TOML)
    return path


def test_a_monster_is_looked_up_by_the_name_that_people_say():
    name, combat_stats, attacks, saves, encounter_stats = run_cli("monster", "giant", "rats").output.splitlines()
    assert (name, attacks.strip()) == ("Giant Rat", "1 × bite (1d3 + disease)")
    assert "AC 7 [12], HD 1/2" in combat_stats and "death 12" in saves and "treasure C" in encounter_stats


@pytest.mark.parametrize(
    ("command_line", "cause"),
    [
        ("monster dog", "Did you mean Blink Dog?"),
        ("monster foes.txt", "can't open foes.txt"),
        (f"monster {'x' * 300}", "no monster called"),
        ("treasure Z", "No treasure type"),
        ("treasure A --pack missing.toml", "can't open missing.toml"),
    ],
)
def test_what_cannot_be_found_is_named(command_line, cause):
    status, output = run_cli(*command_line.split())
    assert status == 2 and cause in output


def test_treasure():
    hoard = json.loads(run_cli("treasure", "S", "+", "500 pp", "--json").output)
    assert hoard["coins"]["pp"] == 500 and 2 <= hoard["coins"]["gp"] <= 8
    assert hoard["worth"] == 2500 + hoard["coins"]["gp"]
    assert run_cli("treasure", "30", "sp").output == "30 sp\nWorth 3 gp\n"


@pytest.mark.parametrize("format_flags", [[], ["--json"]])
def test_a_rolled_character_of_a_house_class_imports_and_fights(tmp_path, pack_path, format_flags):
    (party_path := tmp_path / "party").write_text(
        run_cli("character", "Brynn ranger 3", "--pack", pack_path, *format_flags).output
    )
    (sheet,) = json.loads(run_cli("sheet", party_path, "--pack", pack_path, "--json").output)
    assert (sheet["name"], sheet["class"], sheet["level"], sheet["left_out"]) == ("Brynn", "Ranger", 3, [])
    assert len(sheet["scores"]) == 6 and sheet["max_hp"] >= 3 and sheet["gear"]
    assert json.loads(run_cli("fight", party_path, "12 bog hags", "--pack", pack_path, "--json").output)["win"] < 0.01


def test_a_pack_brings_its_monsters_and_its_style_of_armour(pack_path):
    assert "AC 14, HD 3" in run_cli("monster", "bog hag", "--pack", pack_path).output
    assert run_cli("monster", "bog hag").exit_code == 2


def test_a_pack_is_checked(pack_path):
    assert "New classes.Ranger · monsters.Bog Hag" in run_cli("pack", pack_path).output
    pack_path.write_text(PACK_TOML.replace("armour = 4", "armor = 4"))
    status, output = run_cli("pack", pack_path)
    assert status == 2 and "Bog Hag" in output


def test_the_built_in_pack_is_printed_whole_in_any_code_page(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    output = subprocess.check_output([sys.executable, "-m", "bot", "pack"])
    assert parse_pack(output.decode()).model_dump() == load_built_in_pack("bx").model_dump()
