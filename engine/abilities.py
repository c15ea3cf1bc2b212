"""The six abilities, their accepted names, and the pattern that marks a saving throw."""

from typing import Literal

Ability = Literal["str", "int", "wis", "dex", "con", "cha"]

MIN_SCORE, MAX_SCORE = 1, 25

ABILITIES: dict[Ability, str] = {
    "str": "strength",
    "int": "intelligence",
    "wis": "wisdom",
    "dex": "dexterity",
    "con": "constitution",
    "cha": "charisma",
}
ABILITIES_BY_NAME: dict[str, Ability] = {
    name: abbreviation for abbreviation, full_name in ABILITIES.items() for name in (abbreviation, full_name)
}
ABILITIES_BY_NAME["chr"] = "cha"
ABILITY_PATTERN = "|".join(sorted(ABILITIES_BY_NAME, key=len, reverse=True))

SAVE_WORD_PATTERN = r"(?:saves?|saving throws?)(?: (?:vs\.?|v\.?|versus|against))?"
