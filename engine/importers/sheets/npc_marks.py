"""Other people's files call a character an NPC in places that we have no field for. None of those is passed over."""

import re

from engine.errors import Refusal
from engine.models.fields import TRUE_WORDS
from engine.parsing.sheet_text.changes import SheetPatch
from engine.parsing.sheet_text.npc_word import find_npc_like_word, is_npc_like
from engine.text.normalization import quote_input

# "Type: PC" is meant, "1 pc" is one piece, and CHA gives a bonus to NPC reactions.
_ABOUT_OTHERS = re.compile(
    r"(?::[ \[#]*|\d ?)pc\W*$|\bpc\]|\b(?:no|not|non)\W+npc|npc (?:reaction|contact|relation|all[iy]|friend|enem)", re.I
)
_MOST_WORDS = 3  # more are a sentence about someone else, unless they are stats
_STAT_PATTERN = re.compile(r"\bclass\W+\w+|(?:\b[^\W\d]+\W+){1,2}\d\S*", re.I)


def heed_npc_marks(changes: SheetPatch, *, exported: bool) -> None:
    """Makes it an NPC where `npc` is spelt right, and refuses a slip. The names in our own export are only names."""
    marks = [(text, word) for text in changes.skipped_lines if (word := _mark_in(text))]
    if not exported:
        names = [changes.fields.get(key) or "" for key in ("name", "character_class")]
        names += [item.name for items in (changes.skills, changes.weapons) for item in items.values()]
        marks += [(name, word) for name in names if (word := find_npc_like_word(name))]
        last_words = re.split(r"[,;\n]", changes.fields.get("notes", ""))[-1].strip()
        marks += [(last_words, last_words)] if is_npc_like(last_words) else []
    for text, word in marks:
        if changes.fields.get("npc"):
            break
        if word.lower() not in ("npc", "npcs") or changes.fields.get("npc") is False:
            raise Refusal(
                t"Does {quote_input(text)} mean that this is an NPC? If so, mark it `npc`. If not, reword that."
            )
        changes.fields["npc"] = True
    if not exported and "name" in changes.fields:
        name = changes.fields["name"]
        changes.fields["name"] = re.sub(r"[\s,–—-]+[(\[]?npc[)\]]?$", "", name, flags=re.I) or name


def _mark_in(text: str) -> str | None:
    """The word in `Type: NPC` or `NPV: yes`. All of the text, if the word is there but its meaning is not plain."""
    word = find_npc_like_word(text)
    if not word or word.lower() == "npcs" or _ABOUT_OTHERS.search(text):
        return None
    words: list[str] = re.findall(r"\w+", text)
    if len(words) > 1 and words[-1].lower() in TRUE_WORDS:
        words.pop()
    if len(words) <= _MOST_WORDS and is_npc_like(words[-1]):
        return words[-1]
    return text if len(words) <= _MOST_WORDS or is_npc_like(words[0]) or _is_among_stats(word, text) else None


def _is_among_stats(word: str, text: str) -> bool:
    """Return whether the rest of `text` around `word` is labels with values, as in `lore 14 npc club 1d10`."""
    complete_text = re.sub(r"(?:[^\W\d]+\W+){0,2}\S*…$", "", text)  # truncation may have cut the last stat
    sides = re.split(rf"\b{re.escape(word)}\b", complete_text, maxsplit=1)
    other_words = [other for side in sides for other in re.findall(r"\w+", _STAT_PATTERN.sub(" ", side))]
    return all(other.lower() in TRUE_WORDS for other in other_words)
