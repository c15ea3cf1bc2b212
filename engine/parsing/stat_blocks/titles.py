"""The name and the number in what comes before a monster's figures."""

import re

from engine.errors import Refusal
from engine.models.foes import NUMBER, parse_foe_count, split_count
from engine.packs.schema.values import MAX_NAME_LENGTH
from engine.text.normalization import quote_input

UNNAMED = "Monster"
_LONGEST_TITLE = 200
_ASIDE = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]")


def read_title(title: str) -> tuple[str, int | str | None, list[str]]:
    """The name, the count, and notes."""
    if len(title) > _LONGEST_TITLE:
        raise _no_name(title)
    if not title:
        return UNNAMED, None, []
    count: int | str | None = None
    notes = []
    text = re.sub(r"^(?:#+ |and |\d{1,3}[.:)] )+", "", title).strip(' :.,-*_"')
    for aside in _ASIDE.findall(text):
        if count is None and (number := re.fullmatch(rf"x? ?({NUMBER})", aside, re.I)):
            count = parse_foe_count(number[1])
        else:
            notes.append(aside)
    text, *said = re.split(r": | - |, (?=[A-Za-z-]+ \d+$)", _ASIDE.sub("", text).strip(" :.,-*_"))
    leading, name = split_count(text.strip())
    if leading is not None and count is not None:
        notes.append(str(count))
    name = name.strip(" :.,-*_")
    is_prose = len(name.split()) > (4 if name.islower() else 6) or re.search(r" [-+]\d|[.!?] \w+ \w+ ", name)
    if is_prose or not re.search(r"[^\W\d_]", name) or len(name) > MAX_NAME_LENGTH:
        raise _no_name(title)
    return name, leading or count, [*notes, *said]


def _no_name(title: str) -> Refusal:
    return Refusal(
        t"I can't find a name in {quote_input(title)}. Put one just before the figures: `Bog Hag: AC 5, HD 3`."
    )
