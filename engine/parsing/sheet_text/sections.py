"""The headings of a sheet, and which of them a line is under."""

import re
from dataclasses import dataclass, field
from typing import Literal, cast

from engine.parsing.sheet_text.npc_word import find_npc_like_word

# Under "gear" only weapons and skills are the character's own, and under "other" nothing is.
Section = Literal["", "skills", "saves", "weapons", "gear", "other"]

_MORE_WORDS = r"(?: [a-z&/]{1,15}){0,3}"
_NAMES = {
    "skills": r"(?:[\w']{1,15} )?skills|skill|thie(?:f|ves)'?s? abilities",
    "saves": r"saves?|saving throws?",
    "weapons": r"(?:(?:melee|missile|ranged) )?weapons?(?: (?:and|&) \w+)?|attacks?|melee|missile|ranged",
    "stats": r"attributes?|(?:(?:special|class|racial) )?abilit(?:y|ies)(?: scores)?|special"
    r"|(?:\w{1,15} )?stat(?:istic)?s|combat",
    "gear": r"armou?r|(?:\w{1,15} )?(?:equipment|gear|inventory|items?|possessions|treasure|encumbrance)" + _MORE_WORDS,
    "other": r"(?:[\w-]{1,15} )?"
    r"(?:spells?|spell ?book|spellcasting|languages|retainers?|hirelings?|hench(?:man|men)"
    r"|followers?|companions?|mounts?|familiar|background|backstory|history|biography|description|appearance"
    rf"|personality|notes|log|journal|advancement|progression|prime requisites?|turn(?:ing)? undead){_MORE_WORDS}",
}
_LABEL = re.compile(
    r"[^\w\s\"“'(\[]{0,3} ?(?:"  # past an emoji
    + "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items())
    + r")(?: ?\([^()]{0,60}\))? ?(?::|$)",
    re.I,
)

UNMARKED = 7  # the depth of a heading that is only a line of text, below Markdown's six


def section_label(text: str, at: int = 0) -> tuple[Section, int] | None:
    """The section whose name is at this place, before a colon or alone, and where the name ends."""
    label = _LABEL.match(text, at)
    if not label or find_npc_like_word(label[0]):
        return None
    return cast(Section, "" if label.lastgroup == "stats" else label.lastgroup), label.end()


@dataclass
class Outline:
    """The headings that are open, from the outermost in, each with its depth."""

    outermost: Section = ""
    headings: list[tuple[int, Section]] = field(default_factory=list)

    @property
    def section(self) -> Section:
        return self.headings[-1][1] if self.headings else self.outermost

    @property
    def is_about_something_else(self) -> bool:
        """Under a Markdown heading such as Retainers. Where an unmarked one ends is less certain."""
        return any(depth < UNMARKED and section == "other" for depth, section in self.headings)

    @property
    def is_about_the_character(self) -> bool:
        """Not inside a part on retainers or the like, though the heading itself may be Spells."""
        return not any(depth < UNMARKED and section == "other" for depth, section in self.headings[:-1])

    def open(self, depth: int, section: Section) -> None:
        self.close(depth)
        self.headings.append((depth, section))

    def close(self, depth: int) -> None:
        self.headings = [heading for heading in self.headings if heading[0] < depth]
