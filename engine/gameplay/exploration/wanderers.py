"""Roll a wandering encounter: the monsters, their number, distance, surprise and reaction."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

from engine.dice.ranges import format_single_die
from engine.errors import Refusal
from engine.gameplay.exploration.delve import Encounter, WanderingMonsters
from engine.models.foes import FoesRequest, MonsterGroup
from engine.packs.schema.monsters import Monster
from engine.packs.schema.pack import Pack
from engine.packs.schema.values import get_clamped
from engine.roll_log.roll_types import DiceRoll, LoggableResult, Rollable
from engine.rules.house_rules import HouseRules
from engine.rules.mechanics import CHECK_RULES
from engine.tables.rolling import TableRoll
from engine.tables.table import MAX_ENTRY_LENGTH, load_builtin_tables
from engine.text.normalization import truncate_text

_MAX_ENCOUNTER_TEXT_LENGTH = 3 * MAX_ENTRY_LENGTH


class DelveDice(Protocol):
    """The source of a delve's rolls."""

    def __call__[R: LoggableResult](self, rollable: Rollable[R], label: str) -> R:
        """Roll `rollable` under `label` and return its result."""
        ...


class EncounterContext(NamedTuple):
    """The rules and lookups that are needed to roll an encounter."""

    house_rules: HouseRules
    get_table_roll: Callable[[str], TableRoll]
    parse_foes: Callable[[str], FoesRequest]  # for the text of a table's entry

    @property
    def pack(self) -> Pack:
        """The pack that `house_rules` selects."""
        return self.house_rules.pack


def list_monsters_for_level(level: int, pack: Pack) -> list[Monster]:
    """Return the monsters that wander on dungeon `level`. Raise `Refusal` if there are none.

    They are selected by hit dice, plus one for each asterisk.
    """
    min_hit_dice, max_hit_dice = get_clamped(pack.delve.levels or [(level, level)], level - 1)
    wandering = [monster for monster in pack.monsters.values() if monster.appearing]
    monsters = [
        monster
        for monster in wandering
        if min_hit_dice <= monster.hit_dice.level + monster.hit_dice.asterisks <= max_hit_dice
    ]
    if not monsters:
        raise Refusal(t"This game has no monsters for level {level}. Name a table instead, or `none`.")
    return monsters


def roll_encounter(turn: int, wanderers: WanderingMonsters, context: EncounterContext, dice: DelveDice) -> Encounter:
    """Roll the encounter for `turn`. If its source no longer exists, the encounter's text gives the error."""
    try:
        text, foes = _roll_monsters(wanderers, context, dice)
    except Refusal as error:  # the table or the game has changed since the delve began
        return Encounter(turn, f"Something comes, but I cannot say what. {error}")
    if not foes.groups:
        return Encounter(turn, text)
    rules = context.pack.delve
    groups = tuple(replace(group, count=_roll_monster_count(group, dice)) for group in foes.groups)
    distance = dice(DiceRoll(rules.distance), "distance").totals[0] if rules.distance else None
    party_roll, monster_roll = dice(DiceRoll("2x1d6"), "surprise: the party, and then the monsters").totals
    table_name = "reaction" if CHECK_RULES[context.house_rules.rule].uses_ladder else "2d6 reaction"
    reaction = dice(load_builtin_tables()[table_name].build_roll(0), "wandering monsters").text
    return Encounter(
        turn,
        text,
        groups,
        distance,
        surprised=foes.surprised or monster_roll <= rules.surprise,
        party_surprised=foes.party_surprised or party_roll <= rules.surprise,
        reaction=reaction,
        at_a_time=foes.at_a_time,
    )


def _roll_monsters(wanderers: WanderingMonsters, context: EncounterContext, dice: DelveDice) -> tuple[str, FoesRequest]:
    """Roll on the table of `wanderers`, and return the entry's text and any foes parsed from it.

    With no table, return empty text and one random monster for the dungeon level.
    """
    if not wanderers.table:
        monsters = list_monsters_for_level(wanderers.level or 1, context.pack)
        (face,) = dice(DiceRoll(format_single_die(len(monsters))), f"monsters of level {wanderers.level}").totals
        return "", FoesRequest((MonsterGroup(monsters[face - 1]),))
    text = truncate_text(
        dice(context.get_table_roll(wanderers.table), "wandering monsters").text, _MAX_ENCOUNTER_TEXT_LENGTH
    )
    try:
        return text, context.parse_foes(text.rstrip("."))
    except Refusal:
        return text, FoesRequest()


def _roll_monster_count(group: MonsterGroup, dice: DelveDice) -> int:
    """Return the fixed count of `group`, or else roll its dice, with a minimum of 1."""
    notation = group.get_count_notation()
    return int(notation) if notation.isdecimal() else max(1, dice(DiceRoll(notation), group.monster.name).totals[0])
