"""Format armour, which is stored in one form: as points better than unarmoured."""

from typing import Literal

ArmourStyle = Literal["descending", "ascending"]

UNARMOURED_DESCENDING_AC, UNARMOURED_ASCENDING_AC, UNARMOURED_LOTFP_AC = 9, 10, 12
MIN_ARMOUR, MAX_ARMOUR = -3, 25


def format_armour(armour: int, style: ArmourStyle = "descending") -> str:
    """Return `armour` as an AC in `style`, such as `AC 12` or `AC 7 [12]`.

    A descending AC includes the ascending one, so it parses to the same value under any house rules.
    """
    if style == "ascending":
        return f"AC {UNARMOURED_ASCENDING_AC + armour}"
    return f"AC {UNARMOURED_DESCENDING_AC - armour} [{UNARMOURED_ASCENDING_AC + armour}]"
