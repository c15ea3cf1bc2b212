"""Reads published stat lines and blocks. docs/monsters.md shows the styles."""

from engine.errors import Refusal
from engine.models.foes import MAX_FOE_COUNT, MonsterGroup
from engine.packs.schema.pack import Pack
from engine.parsing.stat_blocks.labels import is_likely_stat_line
from engine.parsing.stat_blocks.preprocessing import plain_text
from engine.parsing.stat_blocks.records import Record, find_records
from engine.parsing.stat_blocks.stat_block import read_record
from engine.rules.house_rules import HouseRules

__all__ = ["MAX_STAT_BLOCK_TEXT_LENGTH", "is_likely_stat_line", "parse_monsters", "split_monster_records"]

MAX_STAT_BLOCK_TEXT_LENGTH = 20_000


def parse_monsters(text: str, house_rules: HouseRules, pack: Pack) -> list[MonsterGroup]:
    """Parse each stat line or stat block in `text`. Raise `Refusal` if there is none."""
    records = split_monster_records(text)
    if not records:
        raise Refusal(
            t"I can't find a stat line there. It needs at least a name, AC and hit dice: `Ogre: AC 5, HD 4+1`."
        )
    return [read_record(record, house_rules, pack) for record in records]


def split_monster_records(text: str) -> list[Record]:
    """Split `text` into one record for each monster. Raise `Refusal` if it is too long or has too many."""
    # Some characters are several once they are made plain.
    if len(text) > MAX_STAT_BLOCK_TEXT_LENGTH or len(text := plain_text(text)) > 2 * MAX_STAT_BLOCK_TEXT_LENGTH:
        raise Refusal(
            t"That is past the limit of {MAX_STAT_BLOCK_TEXT_LENGTH:,} characters. Give fewer monsters at a time."
        )
    records = find_records(text)
    if len(records) > MAX_FOE_COUNT:
        raise Refusal(t"That is past the limit of {MAX_FOE_COUNT} monsters.")
    return records
