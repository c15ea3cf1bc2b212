"""Finds `npc`, or a slip of it, where it was not expected. Missing it would show a GM's character to the table."""

import re

from engine.text.normalization import normalize_preserving_offsets

# One key dropped, swapped, changed or added, or a missing space. Nic and Nac are names, and no slip gives them.
_NPC_OR_SLIP = r"\w{0,40}npc\w{0,40}|n\.p\.c|np|nc|pc|pnc|ncp|\wpc|n[^\Waeiuy]c|np\w|n\wpc|np\wc"
NPC_LIKE = rf"(?<![\w'’])(?:{_NPC_OR_SLIP})(?![\w'’])"

_NPC_LIKE = re.compile(NPC_LIKE, re.I)


def find_npc_like_word(text: str) -> str | None:
    """Return the first word in `text` that is `npc` or a possible typo of it, or None."""
    found = _NPC_LIKE.search(normalize_preserving_offsets(text))
    return text[found.start() : found.end()] if found else None


def is_npc_like(text: str) -> bool:
    return bool(_NPC_LIKE.fullmatch(normalize_preserving_offsets(text).strip(" .!?:()[]#")))


def says_npcs(title: str) -> bool:
    """Whether the title over several characters calls them NPCs."""
    word = find_npc_like_word(re.sub(r"s\b", "", title[:200], flags=re.I))
    return word is not None and word.lower() != "pc"
