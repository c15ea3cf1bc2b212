"""The labels of a stat line, in every style, and where they are in a text."""

import re
from typing import NamedTuple

_FIGURE = r"[-+(\[]?\d"
_DICE = r"\(?d?\d"
_ANY = r"\S"
_SPECIAL = r"(?-i:S)pecial(?: (?:attacks?|defen[cs]es?|abilities))?(?=:)"

# What each is called, and what its value must start with unless a colon comes between. Longer spellings come first.
_LABELS = {
    "armour": (r"armou?r class|(?-i:Armou?r(?=:? -?\d))|[ad]?ac", _FIGURE),
    "hit_dice": (r"hit dice|hit die|hd(?!e)", _DICE),
    "level": (r"level|lvl", r"\d"),
    "hp": (r"hit points|hps?", _DICE),
    "thac0": (r"thac[0oø]", _FIGURE),
    "bonus": (r"attack bonus|to[- ]hit(?=:)|(?-i:B?AB|BHB)|(?:attack|atk)(?=:? \+\d+(?:[,;\n]|$))", r"[-+]?\d"),
    "attacks": (r"(?:(?:no\.?|number|#) ?(?:of )?)?(?:attacks?|att?ks?|atts?)|# ?at|(?-i:AT|At(?=:? \d))", _ANY),
    "damage": (r"damage(?:/attack)?|dmg|dam|(?-i:DG|Dm|DM(?= \d)|D(?=[:\s])(?!:? \d+,? W))", _ANY),
    "saves": (r"saving throws?|saves?(?: as)?|sv|(?-i:SAVE|ST|SA(?=:? [A-Z]+\d))", r"\d|[a-z-]+:? ?\d|n[mh]\b|normal"),
    "morale": (r"morale|ml|mor|mrl", r"\d|n/?a\b"),
    "xp": (r"(?:cl|hde|challenge level) ?/ ?xp|xp(?: value)?|experience(?: points)?|exp", r"[a-z]?/?[\d<]"),
    "appearing": (r"(?:no\.?|number|#) ?(?:appearing|encountered|app|enc)|(?-i:NA|#E)", _DICE),
    "treasure": (r"treasure(?: type)?|hoard class|(?-i:TT|HC)", r"(?-i:[A-Z])|none|nil"),
    "move": (r"movement(?: rate)?|move|mv|speed", r"\(?\d|fly|swim"),
    "other": (rf"alignment|(?-i:AL|Al)(?=:? [LNCA])|{_SPECIAL}|(?-i:SA|SD|SZ|CL(?=:? \d))", _ANY),
}
_NAMES = "|".join(f"(?P<{key}>{names})" for key, (names, _) in _LABELS.items())
_LABEL = re.compile(rf"(?<![\w#'])(?:{_NAMES})(?![a-z'])\.?(?P<colon> ?[:=])?\s?", re.I)
_STARTS = {key: re.compile(start, re.I) for key, (_, start) in _LABELS.items()}
CORE = ("armour", "hit_dice")


class Label(NamedTuple):
    key: str
    written: str
    start: int
    end: int  # where its value starts


def is_label(cell: str) -> bool:
    match = _LABEL.match(f"{cell.rstrip(':')}: 1")
    return bool(match and match["colon"])


def is_likely_stat_line(text: str) -> bool:
    """Return whether `text` has an AC and hit dice or hit points. Only the parser validates them."""
    text = re.sub(r"[*_|\s]+", " ", text)
    has_armour = re.search(r"\b(?:a?ac|armou?r class)[ :=]{0,3}[-–−]?\d", text, re.I)
    has_dice = re.search(r"\b(?:hd|hit di[c]?e)[ :=]{0,3}[\d½]|\d ?hd\b", text, re.I)
    # A character's line has an AC and hit points too, but no morale or challenge level.
    has_points = re.search(r"\bhp ?\d", text, re.I) and re.search(r"\b(?:ml|morale|cl/xp)\b|#at", text, re.I)
    return bool(has_armour and (has_dice or has_points))


def find_labels(text: str) -> list[Label]:
    labels: list[Label] = []
    for match in _LABEL.finditer(text):
        key = next(key for key in _LABELS if match[key])
        follows_a_label = bool(labels) and labels[-1].end == match.start() and text[match.start() - 1] != "\n"
        if follows_a_label and key == "armour" and labels[-1].key in ("hit_dice", "level"):  # `Swarm 2 HD: AC 7`
            labels.pop()
            follows_a_label = False
        if match["colon"] or (not follows_a_label and _is_meant(key, match)):
            labels.append(Label(key, match[key], match.start(), match.end()))
    return _outside_asides(labels, text)


def _is_meant(key: str, match: re.Match[str]) -> bool:
    """With no colon after it, is it a label, or just a word?"""
    word, before = match[key], match.string[max(0, match.start() - 2) : match.start()]
    if word in ("AC", "HD") and not re.fullmatch("[a-z] ", before):
        return True
    in_a_sentence = word.islower() and len(word) > 3 and re.fullmatch("[A-Za-z] ", before)
    ends_a_figure = word.lower() in ("hp", "damage", "dmg", "attacks", "attack") and re.fullmatch(r"\d ", before)
    if ends_a_figure and not re.match(_DICE, match.string[match.end() : match.end() + 3]):
        return False
    return not in_a_sentence and bool(_STARTS[key].match(match.string, match.end()))


def _outside_asides(labels: list[Label], text: str) -> list[Label]:
    """Drops those in brackets, such as `(AC 4 with shield)`, unless the brackets hold a whole stat line."""
    label_at = {label.start: label for label in labels}
    asides: set[Label] = set()
    opened: list[list[Label]] = []
    for place, char in enumerate(text):
        if char in "([":
            opened.append([])
        elif char in ")]" and opened:
            inside = opened.pop()
            keys = {label.key for label in inside}
            if not (keys.issuperset(CORE) or (len(keys) > 2 and not keys.isdisjoint(CORE))):
                asides.update(inside)
        elif opened and place in label_at:
            opened[-1].append(label_at[place])
    return [label for label in labels if label not in asides]
