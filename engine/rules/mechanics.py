"""The mechanics for rolling against a target, as data that `CheckFormula.calculate_margin` interprets."""

from dataclasses import dataclass
from typing import Literal

CharacterTerm = Literal["mod", "score", "level", "attack"]


@dataclass(frozen=True, slots=True)
class Mechanic:
    """One way to roll against a target: the dice, the values that are added, and the effect of the DC."""

    title: str
    summary: str
    dice_count: int
    sides: int
    target: int | None  # None: the check supplies the target, from a sheet or a setting
    character_terms: tuple[CharacterTerm, ...] = ()  # the character's values that are added
    is_roll_under: bool = False  # low rolls are good, so everything added goes to the target
    step: int = 1  # the change in the target for each point of a term
    difficulty: Literal["target", "dice", "armour class"] = "target"  # what a step of DC changes
    bonus_moves_target: bool = False
    uses_ladder: bool = False  # the total is read on the ladder
    is_fudge: bool = False  # faces are -1, 0 and +1
    accepts_targets: bool = False  # a difficulty may be given as a target ("target 23") as well as a DC ("DC 2")
    ambiguous_dcs: range = range(0)  # numbers that could be either a DC or a target
    has_natural_results: bool = False  # the top face always succeeds and a 1 always fails

    @property
    def can_carry(self) -> bool:
        """Return whether margins are on the ladder's scale, and so can be carried into the next check."""
        return self.uses_ladder or self.is_fudge


# fmt: off
CHECK_RULES = {
    "ladder":   Mechanic("Ladder", "3d6 on the ladder + modifier ≥ DC", 3, 6, 0, ("mod",), uses_ladder=True),
    "break21":  Mechanic("Break 21", "d20 + score ≥ 21 + DC", 1, 20, 21, ("score",),
                         bonus_moves_target=True, accepts_targets=True),
    "under":    Mechanic("Roll under", "d20 ≤ score − DC", 1, 20, 0, ("score",), is_roll_under=True),
    "xd6":      Mechanic("Xd6 under", "(3 + DC)d6 ≤ score", 3, 6, 0, ("score",), is_roll_under=True, difficulty="dice"),
    "in6":      Mechanic("X-in-6", "d6 ≤ base + modifier − DC", 1, 6, None, ("mod",), is_roll_under=True),
    "2d6":      Mechanic("2d6", "2d6 + modifier ≥ 7 + DC", 2, 6, 7, ("mod",)),
    "fudge":    Mechanic("Fudge", "4dF + modifier ≥ DC", 4, 3, 0, ("mod",), is_fudge=True),
    "fudge3":   Mechanic("Fudge 3dF", "3dF + modifier ≥ DC", 3, 3, 0, ("mod",), is_fudge=True),
    "percent":  Mechanic("Percent", "d100 ≤ 5 × (score − DC)", 1, 100, 0, ("score",), is_roll_under=True, step=5),
    "d20":      Mechanic("d20", "d20 + modifier ≥ 10 + DC", 1, 20, 10, ("mod",),
                         accepts_targets=True, ambiguous_dcs=range(5, 10)),
    "target20": Mechanic("Target 20", "d20 + level + modifier ≥ 20 + DC", 1, 20, 20, ("level", "mod"),
                         accepts_targets=True),
}

# These use their own dice, whatever `HouseRules.rule` is.
RATED_MECHANICS = {
    "x-in-6":     Mechanic("", "d6 ≤ the skill", 1, 6, None, is_roll_under=True),
    "percentage": Mechanic("", "d100 ≤ the skill", 1, 100, None, is_roll_under=True, step=5),
    "save":       Mechanic("", "d20 ≥ the save", 1, 20, None),
}

# The DC of an attack is the defender's armour.
ATTACK_RULES = {
    "classic":  Mechanic("Classic", "d20 + attack bonus + modifier ≥ ascending AC", 1, 20, 10, ("attack", "mod"),
                         has_natural_results=True),
    "break21":  Mechanic("Break 21", "d20 + score + attack bonus ≥ 21 + armour", 1, 20, 21, ("score", "attack"),
                         bonus_moves_target=True),
    "target20": Mechanic("Target 20", "d20 + level + modifier + descending AC ≥ 20", 1, 20, 20, ("level", "mod"),
                         difficulty="armour class"),
}
# fmt: on

MECHANICS = CHECK_RULES | RATED_MECHANICS | {f"{name} attack": mechanic for name, mechanic in ATTACK_RULES.items()}
