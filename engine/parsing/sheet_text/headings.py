"""What the columns of a table may be called, and the label that the stat-line reader knows each by."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from engine.abilities import SAVE_WORD_PATTERN
from engine.models import pack_vocabulary
from engine.models.sheet import AC_LABEL_PATTERN, SHEET_FIELDS
from engine.models.vocabulary import SAVES
from engine.packs.schema.pack import Pack
from engine.text.normalization import normalize_name
from engine.text.quoting import quote

LONGEST_HEADING = 60
FIELD_LABELLED = {field.label.lower(): field for field in SHEET_FIELDS.values()}
LIST_LABELS = ("coins", "gear", "prepared", "cast")  # which are also their fields' keys
SAVE_INITIALS = {save[0]: save for save in SAVES}
_DAMAGE = re.compile(r"(?:weapon ?\d? )?(?:damage|dmg|dam)\.?(?: dice| die| ?\d)?", re.I)
# Columns that give a field on another scale.
_OTHER_SCALES = {
    "aac": rf"aac|asc(?:ending)? {AC_LABEL_PATTERN}|{AC_LABEL_PATTERN} asc(?:ending)?",
    "dac": rf"dac|desc(?:ending)? {AC_LABEL_PATTERN}|{AC_LABEL_PATTERN} desc(?:ending)?",
    "thac0": r"thac ?[0o]",
}


def column_label(heading: str) -> str | None:
    return _label(normalize_name(heading)) if len(heading) <= LONGEST_HEADING else None


def column_labels(headings: Sequence[str]) -> list[str | None]:
    labels = [column_label(heading) for heading in headings]
    _label_save_initials(headings, labels)
    _label_most_hp(headings, labels)
    saves = [place for place, label in enumerate(labels) if label and label.startswith("save ")]
    # Without other saves beside it, a column called "Spells" or "Wands" lists what the character has.
    for place in saves:
        if len(saves) < 3 and "sav" not in normalize_name(headings[place]):
            labels[place] = "prepared" if lists_spells(headings[place]) else None
    return labels


def lists_spells(heading: str) -> bool:
    """Spells is also the name of a save."""
    return bool(SHEET_FIELDS["prepared"].match_column(normalize_name(heading)))


def with_pack_labels(headings: Sequence[str], labels: Sequence[str | None], pack: Pack) -> list[str | None]:
    """With the columns of this pack's own saves and coins."""
    labelled, coins = list(labels), {}
    for place, (heading, label) in enumerate(zip(headings, labels, strict=True)):
        if len(heading) > LONGEST_HEADING or (label and not label.startswith("save ")):
            continue
        name = re.sub(rf"^(?:sv|{SAVE_WORD_PATTERN}) | save$", "", normalize_name(heading))
        if (key := pack.find_save_key(name)) and (label or not column_label(heading)):
            labelled[place] = label if label == f"save {key}" else f"save {quote(key)}"
        elif coin := pack_vocabulary.find_coin(re.sub(rf"^{SHEET_FIELDS['coins'].names} ", "", name), pack):
            coins[place] = coin
    # Without the main coin beside it, PP may be picking pockets and SP spell points.
    for place, coin in coins.items():
        if pack.money.main in coins.values() or normalize_name(headings[place]) != coin:
            labelled[place] = f"coin {coin}"
    return labelled


def _label_save_initials(headings: Sequence[str], labels: list[str | None]) -> None:
    """D, W, P, B and S are saves when all five stand together."""
    letters = "".join(heading.lower() if len(heading) == 1 and heading.isascii() else " " for heading in headings)
    for run in re.finditer("[dwpbs]{5}", letters):
        if set(run[0]) == SAVE_INITIALS.keys():
            labels[run.start() : run.end()] = [f"save {SAVE_INITIALS[letter]}" for letter in run[0]]


def _label_most_hp(headings: Sequence[str], labels: list[str | None]) -> None:
    """Beside Current HP, a plain HP is the most. So is a plain Max that follows HP."""
    hp = [place for place, label in enumerate(labels) if label == "hp"]
    plain = [place for place in hp if not re.search("cur|now", headings[place], re.I)]
    if len(plain) < len(hp):
        for place in plain:
            labels[place] = "max hp"
    for place in hp:
        beside = headings[place + 1].lower() if place + 1 < len(headings) else ""
        if beside in ("max", "maximum"):
            labels[place + 1] = "max hp"
        elif beside in ("cur", "current", "now"):
            labels[place : place + 2] = ["max hp", "hp"]


def weapon_columns(headings: Sequence[str], names: str = "weapon") -> dict[int, int]:
    """For each column of weapons that has one, the column of their damage."""
    is_weapon = re.compile(rf"(?:\w{{1,9}} )?(?:{names})s?(?: name| ?\d)?", re.I).fullmatch
    weapons = [place for place, heading in enumerate(headings) if is_weapon(heading)]
    damages = [place for place, heading in enumerate(headings) if _DAMAGE.fullmatch(heading)]
    if len(weapons) == len(damages) == 1:
        return {weapons[0]: damages[0]}
    pairs: dict[int, int] = {}
    for damage in damages:
        if before := [weapon for weapon in weapons if weapon < damage]:
            pairs.setdefault(before[-1], damage)
    return pairs


def weapons_with_damage(names: str, damage: str) -> str:
    """A cell of weapons and a cell of their damage, as clauses."""
    each_name, each_damage = re.split("[,;/]", names), re.split("[,;/]", damage)
    if len(each_name) != len(each_damage):
        each_name, each_damage = [names], [damage]
    pairs = zip(each_name, each_damage, strict=True)
    return "; ".join(f"{quote(name.strip())} {dice.strip()}" for name, dice in pairs)


def is_header(cells: Sequence[str], below: Sequence[str] = ()) -> bool:
    """Headings stand side by side, whereas labels take turns with their values. Or else they have numbers `below`."""
    filled = [cell for cell in cells if cell]
    if any(re.fullmatch(r"[-+]?\d+", cell) for cell in filled):
        return False
    labels = column_labels(filled)
    if "name" not in labels:  # "Equipment | Notes" heads a list
        labels = [None if label in LIST_LABELS else label for label in labels]
    if any(first and second and first != second for first, second in pairwise(labels)):
        return True
    under = {label: cell for label, cell in zip(column_labels(cells), below, strict=False) if label} if below else {}
    name = under.pop("name", "")
    return bool(name) and not column_label(name) and any(cell[:1].isdecimal() for cell in under.values())


@lru_cache(maxsize=1024)  # without it, importing a party takes two to three times as long
def _label(heading: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", heading))
    if re.fullmatch(r"(?:class (?:and )?(?:level|lvl)|race (?:and )?class)", words):
        return "class"
    for field in SHEET_FIELDS.values():
        if label := field.match_column(words):
            return label
    for label, pattern in _OTHER_SCALES.items():
        if re.fullmatch(pattern, words):
            return label
    # "STR (3-18)" is still STR, but "STR (mod)" is not.
    bare, bracket, remark = heading.partition("(")
    return (
        _label(bare)
        if bracket and remark.rstrip(" :*").endswith(")") and not re.search("mod|bonus|adj", remark)
        else None
    )
