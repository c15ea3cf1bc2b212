"""Stats: the ability, skill or save that a character uses for a check."""

from typing import NamedTuple

from engine.abilities import MAX_SCORE, MIN_SCORE
from engine.errors import Refusal

TRAINING_BONUSES = {"novice": 1, "skilled": 2, "expert": 3}
TRAINING_WORDS = {training_bonus: word for word, training_bonus in TRAINING_BONUSES.items()}

# values of `Stat.source`; the log stores them
SHEET_RATING_SOURCE, DEFAULT_RATING_SOURCE = "the sheet", "what everyone has"

_RATING_SUFFIXES = {"x-in-6": "-in-6", "percentage": "%"}


class Stat(NamedTuple):
    """An ability, skill or save, with either a `score` or a `rating` to roll against."""

    name: str
    score: int | None = None  # rolled with the mechanic that `HouseRules.rule` names
    ability: str = ""  # where a skill's score comes from
    training: int = 0
    rated_mechanic: str = ""  # if set, the key in RATED_MECHANICS to roll against `rating`
    rating: int | None = None
    typed: bool = False  # its number came with the command, and not from a sheet
    adjustment: int = 0  # the modifier of its `ability`, for a rated stat that has one
    source: str = ""  # the origin of `rating`, such as a class and level


def format_rating(mechanic: str, rating: int | None) -> str:
    """Return `rating` with the suffix for `mechanic`, such as `2-in-6` or `40%`."""
    return f"{rating}{_RATING_SUFFIXES.get(mechanic, '')}"


def validate_score(score: int, subject: str = "A score") -> int:
    """Return `score`. Raise `Refusal`, naming `subject`, unless it is from `MIN_SCORE` to `MAX_SCORE`."""
    if not MIN_SCORE <= score <= MAX_SCORE:
        raise Refusal(t"{subject} is {MIN_SCORE} to {MAX_SCORE}, not {score}.")
    return score
