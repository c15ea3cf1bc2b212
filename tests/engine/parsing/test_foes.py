"""Test monster lookup, and the parser of the foes option of `/fight`."""

import pytest

from engine.errors import Refusal
from engine.models.foes import FoesRequest
from engine.packs.loader import load_built_in_pack
from engine.packs.monster_lookup import require_monster, search_monster_names
from engine.parsing.stat_blocks.foes import parse_foes
from engine.rules.house_rules import HouseRules
from engine.text.plurals import pluralize_name

BX_PACK = load_built_in_pack("bx")
HAG_STAT_LINE = "Bog Hag: AC 5 [14], HD 3, Att 2 × claw (1d4), ML 9"
GUARD_STAT_LINE = "Tomb Guard: HD 3; AC 2[17]; Atk sword (1d8); Save 14; CL/XP 4/120; Special: none."


def parse_bx_foes(text, **options):
    """Parse `text` as foes, with the default house rules and the B/X pack."""
    return parse_foes(text, HouseRules(), BX_PACK, **options)


def summarize_foes(text, **options):
    """Parse `text` and return the count and monster name of each group."""
    return ", ".join(f"{group.count} {group.monster.name}" for group in parse_bx_foes(text, **options).groups)


@pytest.mark.parametrize(
    ("input_text", "name"),
    [
        ("giant rats", "Giant Rat"),
        ("rats", "Rat"),
        ("wolves", "Wolf"),
        ("FIRE  beetle", "Fire Beetle"),
        ("giant centipedes", "Giant Centipede"),
        ("centipedes", "Giant Centipede"),
        ("white ape", "White Ape"),
        ("Ape, White", "White Ape"),
        ("lizardmen", "Lizard Man"),
        ("hydra 7", "Hydra 7"),
        ("hydras (7)", "Hydra 7"),
        ("doppelganger", "Doppelganger"),
        ("doppelgängers", "Doppelganger"),
        ("owlbears", "Owl Bear"),
        ("harpies", "Harpy"),
        ("cyclopes", "Cyclops"),
        ("pegasi", "Pegasus"),
    ],
)
def test_a_monster_answers_to_what_people_say(input_text, name):
    assert require_monster(input_text, BX_PACK).name == name


@pytest.mark.parametrize(
    ("input_text", "expected_error"),
    [
        ("dragon", "Black Dragon, Blue Dragon"),
        ("hydra", "Hydra 5, Hydra 6"),
        ("giants", "Cloud Giant, Fire Giant"),
        ("dog", "Did you mean Blink Dog"),
        ("gobblin", "Did you mean Goblin"),
        ("zzz", "Paste its stat line"),
    ],
)
def test_part_of_a_name_is_refused_with_its_choices(input_text, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        require_monster(input_text, BX_PACK)


def test_every_offered_name_is_one_of_that_monster():
    names = search_monster_names("", BX_PACK, limit=1000)
    assert [summarize_foes(name) for name in names] == [f"1 {name}" for name in BX_PACK.monsters]
    assert search_monster_names("gob", BX_PACK) == ["Goblin", "Hobgoblin"]
    assert "Dire Wolf" in search_monster_names("wolves", BX_PACK)


@pytest.mark.parametrize(
    ("input_text", "expected"),
    [
        ("6 goblins; ogre", "6 Goblin, 1 Ogre"),
        ("6 goblins and an ogre", "6 Goblin, 1 Ogre"),
        ("two orcs, 2-8 wolves, and the troll", "2 Orc, 2d4 Wolf, 1 Troll"),
        ("6 goblins + 2 ogres", "6 Goblin, 2 Ogre"),
        ("2d4 + 1 stirges", "2d4+1 Stirge"),
        ("goblins", "None Goblin"),
        ("goblin x3; orcs (4)", "3 Goblin, 4 Orc"),
        ("hydra (7); 2 hydra 5; 9-headed hydra", "1 Hydra 7, 2 Hydra 5, 1 Hydra 9"),
        ("3 rats, giant, ogre", "3 Giant Rat, 1 Ogre"),
        (f"6 goblins; {HAG_STAT_LINE}; ogre", "6 Goblin, 1 Bog Hag, 1 Ogre"),
        (f"6 goblins and 2 {HAG_STAT_LINE} and an ogre", "6 Goblin, 2 Bog Hag, 1 Ogre"),
        (f"{GUARD_STAT_LINE} {HAG_STAT_LINE} 2 Eels (AC 7, HD 1)", "1 Tomb Guard, 1 Bog Hag, 2 Eel"),
        (f"{GUARD_STAT_LINE}; 3 orcs; {HAG_STAT_LINE}", "1 Tomb Guard, 3 Orc, 1 Bog Hag"),
        (f"{HAG_STAT_LINE}; (flies); hydra (7)", "1 Bog Hag, 1 Hydra 7"),
        (f"6 goblins {HAG_STAT_LINE}", "6 Goblin, 1 Bog Hag"),
        (f"ogre, {HAG_STAT_LINE}", "1 Ogre, 1 Bog Hag"),
        ("2 Wolves, Dire: AC 6, HD 4", "2 Wolves, Dire"),
        ("Eels: AC 7, HD 1, NA 2d6", "None Eels"),
        ("Beastmen (2): AC 7, HD 1", "2 Beastman"),
        ("Specimen (2): AC 7, HD 1", "2 Specimen"),
        ("Specimen: AC 7, HD 1, NA 2d6", "1 Specimen"),
    ],
)
def test_foes(input_text, expected):
    assert summarize_foes(input_text) == expected


@pytest.mark.parametrize("foes", ["6 goblins", HAG_STAT_LINE, GUARD_STAT_LINE])
@pytest.mark.parametrize("template", ["{} {}", "{}, {}", "{}; {}", "{1} {0}", "{1}; {0}"])
@pytest.mark.parametrize(
    ("option_text", "options"),
    [
        ("surprised", {"surprised": True}),
        ("party surprised", {"party_surprised": True}),
        ("3 at a time", {"at_a_time": 3}),
        ("lair, surprised", {"lair": True, "surprised": True}),
    ],
)
def test_the_words_about_the_meeting_go_before_or_after(foes, template, option_text, options):
    assert parse_bx_foes(template.format(foes, option_text)) == FoesRequest(parse_bx_foes(foes).groups, **options)


def test_a_word_may_come_alone():
    assert parse_bx_foes("show") == FoesRequest(show=True)


def test_a_pasted_description_is_kept_and_sets_nothing():
    foes = parse_bx_foes(f"{HAG_STAT_LINE}. Undead: Quiet; never seen by day. It sleeps in its lair")
    (hag,) = foes.groups
    assert (foes.lair, hag.monster.undead, hag.notes[-1]) == (False, True, "It sleeps in its lair")


def test_the_number_appearing():
    goblins, brigands = parse_bx_foes("goblins; brigands").groups
    assert (goblins.get_count_notation(), goblins.get_count_notation(in_lair=True), brigands.get_count_notation()) == (
        "2d4",
        "6d10",
        "1d4*10",
    )


def test_a_servers_own_comes_first():
    server_monsters = {
        name.lower(): BX_PACK.monsters["Troll"].model_copy(update={"name": name}) for name in ("OGRE", "Lair and Hob")
    }
    assert summarize_foes("2 ogres; Lair and Hob; orc", lookup=server_monsters.get) == "2 OGRE, 1 Lair and Hob, 1 Orc"


@pytest.mark.parametrize(
    ("input_text", "expected_error"),
    [
        ("6 goblins suprised", "goblins suprised"),
        ("6 goblins; quickly", "quickly"),
        ("6 angry goblins", "angry goblins"),
        (f"{HAG_STAT_LINE}; ogr", "Did you mean Ogre"),
        (f"{HAG_STAT_LINE} suprised", "suprised"),
        (f"gobblins; {HAG_STAT_LINE}", "Did you mean Goblin"),
        ("2 dragons", "Which"),
        ("60", "no monster"),
        ("0 orcs", "1 to 200"),
        ("201 orcs", "200"),
        ("150 orcs; 1d100 bats", "200"),
        ("1d4 at a time", "with a number"),
        ("3 at a time; 6 goblins; 4 at a time", "twice"),
        (" ; ", "Say who"),
        ("orc;" * 2000, "limit"),
    ],
    ids=lambda text: text[-30:],
)
def test_what_is_not_understood_is_refused(input_text, expected_error):
    with pytest.raises(Refusal, match=expected_error):
        parse_bx_foes(input_text)


@pytest.mark.parametrize(
    "plural_name",
    [
        *("Lizard Men", "Mermen", "Normal Humans", "Dwarves", "Werewolves", "Harpies", "Cyclopes", "Pegasi", "Djinn"),
        *("Efreet", "Devil Swine", "Giant Bass", "Giant Rockfish", "Woolly Rhinoceroses", "Triceratops", "Hydra 7"),
    ],
)
def test_an_odd_plural(plural_name):
    assert pluralize_name(require_monster(plural_name, BX_PACK).name) == plural_name


def test_every_monster_answers_to_its_plural():
    assert [require_monster(pluralize_name(name), BX_PACK).name for name in BX_PACK.monsters] == list(BX_PACK.monsters)
