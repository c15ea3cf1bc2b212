"""House rules: the settings that select a game's rules and its pack."""

from dataclasses import dataclass, fields
from functools import cache
from typing import TYPE_CHECKING, Literal

from engine.rules.armour import ArmourStyle
from engine.rules.mechanics import ATTACK_RULES

if TYPE_CHECKING:
    from engine.packs.schema.pack import Pack

LevelFraction = Literal["off", "1/2", "1/3", "1/4"]
Initiative = Literal["side", "individual"]

CUSTOM_GAME = "own"


@dataclass(frozen=True, slots=True)
class HouseRules:
    """The rule settings in effect. The field names are the options of `/settings`, and are stored."""

    rule: str = "ladder"
    attack_rule: str = "auto"
    armour_style: ArmourStyle = "descending"
    in6_base: int = 2
    level_fraction: LevelFraction = "off"
    initiative: Initiative = "side"
    rest_penalty: bool = True  # in a delve
    game: str = "bx"  # the name of a built-in pack, or CUSTOM_GAME
    own_pack: Pack | None = None  # the server's custom pack, if `game` is CUSTOM_GAME

    @property
    def pack(self) -> Pack:
        """Return the server's custom pack if it is in use, or else the built-in pack that `game` names."""
        return self.own_pack or _load_pack_lazily(self.game)

    @property
    def stored_fields(self) -> dict[str, object]:
        """Return the settings to store, by name: every field except `own_pack`."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "own_pack"}

    @property
    def effective_attack_rule(self) -> str:
        """Return the key in `ATTACK_RULES` to use.

        "auto" gives `rule` if that has an attack rule, or else "classic".
        """
        if self.attack_rule != "auto":
            return self.attack_rule
        return self.rule if self.rule in ATTACK_RULES else "classic"

    def calculate_level_share(self, level: int) -> int:
        """Return the `level_fraction` of `level`, rounded down, or 0 if that setting is "off"."""
        return 0 if self.level_fraction == "off" else level // int(self.level_fraction[-1])


@cache
def _load_pack_lazily(name: str) -> Pack:
    """Return the built-in pack `name`, importing the pack loader on first use."""
    from engine.packs.loader import load_built_in_pack  # slow to import, and a check with no sheet needs no pack

    return load_built_in_pack(name)
