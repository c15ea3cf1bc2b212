"""The graph of links between tables."""

import re
from collections.abc import Collection, Mapping, Sequence

from engine.dice.parser import is_dice_like
from engine.errors import Refusal
from engine.text.normalization import normalize_name

MAX_LINKED_TABLE_COUNT = 25
_WIKI_LINK_PATTERN = re.compile(r"\[\[([^\W\d][^\[\]]{0,99})\]\]")

TableLinks = Mapping[str, Sequence[str]]
"""The tables that each table's entries refer to, all by normalized name."""


def expand_table_links(text: str, table_names: Collection[str]) -> str:
    """Rewrite `[[Gems]]` as `[[table: Gems]]` if it is in `table_names`. Other wiki links are unchanged."""
    normalized_names = {normalize_name(name) for name in table_names if not is_dice_like(name)}
    return _WIKI_LINK_PATTERN.sub(
        lambda match: f"[[table: {match[1]}]]" if normalize_name(match[1]) in normalized_names else match[0], text
    )


def list_reachable_tables(start_names: Sequence[str], links: TableLinks) -> list[str]:
    """Return `start_names` and every table reachable from them, in breadth-first order."""
    reached = dict.fromkeys(start_names)
    queue = list(reached)
    for name in queue:
        unvisited = [linked_name for linked_name in links.get(name, ()) if linked_name not in reached]
        reached |= dict.fromkeys(unvisited)
        queue += unvisited
    return list(reached)


def require_no_cycle(name: str, links: TableLinks) -> None:
    """Raise `Refusal` if the table `name` links back to itself. The other `links` must have no cycle."""
    for linked_name in links[name]:
        if linked_name == name:
            raise Refusal(
                t"A table cannot roll on itself, as '{name}' does, since that might never end. "
                t"Write 'roll again' in words."
            )
        if name in list_reachable_tables([linked_name], links):
            raise Refusal(
                t"That would be a loop: it rolls on '{linked_name}', which leads back to it. Take one link out."
            )
