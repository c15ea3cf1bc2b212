"""The parsed request of each command, combining its text with its other options."""

from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from engine.abilities import Ability
from engine.dice.parser import AbilityModifiers
from engine.errors import Refusal
from engine.messages import MessageSource
from engine.rules.difficulty import Difficulty, parse_difficulty
from engine.rules.group_checks import GroupRequirement
from engine.rules.request_options import Visibility, merge_option_values, validate_bonus
from engine.rules.stat_names import build_sheetless_stat
from engine.rules.stats import Stat

if TYPE_CHECKING:
    from engine.packs.schema.pack import Pack

HpSign = Literal["+", "-", "="]
GearVerb = Literal[
    "add", "remove", "buy", "sell", "give", "share", "wear", "take off", "use", "consume", "use up", "light"
]

_FIELD_DESCRIPTIONS = {
    "difficulties": t"a difficulty",
    "rated": t"a chance",
    "time_limit": t"a deadline",
    "edge": t"advantage",
    "adds": t"an ability's modifier",
    "their_stat": t"an opponent's stat",
    "their_score": t"an opponent's score",
}


@cache  # `field_name` is never user input, and parsers call this before they know of an error
def describe_request_field(field_name: str) -> MessageSource:
    """Return the name of the request field or option `field_name` for use in an error message."""
    return _FIELD_DESCRIPTIONS.get(field_name, t"`{field_name}`")


@dataclass(frozen=True, slots=True)
class CheckRequest:
    """A parsed check. Calls and challenges store it by field name: add fields, but never rename them."""

    stat: str = ""  # normalized
    difficulties: tuple[Difficulty, ...] = ()  # which must agree, once the rule is known
    bonus: int | None = None
    edge: int | None = None  # advantage less disadvantage
    training: int | None = None
    carry: bool | None = None
    score: int | None = None
    rated: tuple[str, int] | None = None  # a mechanic and its number, from `2in6` or `40%`
    rule: str | None = None
    show: Visibility | None = None
    needs: GroupRequirement | None = None
    their_stat: str | None = None
    their_score: int | None = None
    label: str = ""
    time_limit: int | None = None  # in seconds
    tool: int = 0
    adds: tuple[Ability, ...] = ()  # whose modifiers are a bonus, as in `save spells +wis`
    damage: str | None = None  # dice, which a call's save halves

    def __post_init__(self) -> None:
        if self.bonus:
            validate_bonus(self.bonus)
        if self.rated and self.score is not None:
            raise Refusal(t"You gave both a score and a chance. Give either `score {self.score}` or the chance.")

    def find_explicit_stat(self, pack: Pack) -> Stat | None:
        """Return the stat if the request gives its score or chance, or None if it must come from a sheet."""
        if self.rated:
            return Stat(self.stat, rated_mechanic=self.rated[0], rating=self.rated[1], typed=True)
        return None if self.score is None else build_sheetless_stat(self.stat, self.score, pack, is_explicit=True)

    def with_options(self, dc: str | None = None, **options: object) -> CheckRequest:
        """Return a copy merged with a command's other options. Raise `Refusal` if one contradicts the text."""
        changes: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        for name, value in changes.items():
            merge_option_values(describe_request_field(name), getattr(self, name), value)
        if dc is not None:
            changes["difficulties"] = (*self.difficulties, parse_difficulty(dc))
        return replace(self, **changes) if changes else self

    def reject_fields(
        self, subject: MessageSource, *field_names: str, hint: MessageSource | None = None
    ) -> CheckRequest:
        """Return the request. Raise `Refusal` if any of `field_names` is set, since ignoring it would mislead.

        `subject` names, in the error message, what does not support those fields.
        """
        for name in field_names:
            if getattr(self, name) not in (None, ()):
                raise Refusal(t"{subject} does not take {describe_request_field(name)}. {hint or 'Leave it out.'}")
        return self


@dataclass(frozen=True, slots=True)
class AttackRequest:
    """A parsed `/attack`. With neither `armour` nor `target`, it asks which AC the roll hits."""

    armour: int | None = None
    target: str | None = None  # a known name, folded
    weapon: str | None = None  # a name or dice
    bonus: int = 0
    visibility: Visibility | None = None
    label: str = ""
    is_backstab: bool = False


@dataclass(frozen=True, slots=True)
class HpRequest:
    """A parsed `/hp`."""

    sign: HpSign
    amount: str | None  # dice in canonical notation, or None for the character's maximum
    character: str | None = None
    label: str = ""
    is_hidden: bool = False  # the text asked for a secret or blind roll
    is_for_party: bool = False


@dataclass(frozen=True, slots=True)
class TableRequest:
    """A parsed `/table roll`."""

    name: str  # a known name, folded
    modifier: int = 0
    uses_cha: bool = False  # with no `cha`, the score is the one on the sheet
    cha: int | None = None
    visibility: Visibility | None = None
    label: str = ""


@dataclass(frozen=True, slots=True)
class RollRequest:
    """A parsed `/roll`."""

    dice: str
    modifiers: AbilityModifiers = ()  # those that the dice use
    show: Visibility | None = None


@dataclass(frozen=True, slots=True)
class GearStep:
    """One operation in a `/gear` command."""

    verb: GearVerb
    name: str  # of an item or a coin
    count: int | None = None
    is_coin: bool = False
    price: tuple[int, str] | None = None  # if one was given
    receiver: str | None = None  # a known name, folded
    is_all: bool = False  # the whole stack or, with no name, all gear and coins


@dataclass(frozen=True, slots=True)
class GearRequest:
    """A parsed `/gear`. With no steps, it asks to show the gear."""

    steps: tuple[GearStep, ...]
    label: str = ""
    is_hidden: bool = False


@dataclass(frozen=True, slots=True)
class XpRequest:
    """A parsed `/xp`."""

    amount: int
    character: str | None = None  # None: the party
    is_per_character: bool = False
    label: str = ""


@dataclass(frozen=True, slots=True)
class RestRequest:
    """A parsed `/rest`."""

    is_full_day: bool
    character: str | None = None
    is_for_party: bool = False
    label: str = ""


@dataclass(frozen=True, slots=True)
class CastRequest:
    """A parsed `/cast`."""

    spell: str
    target: str | None = None  # a known name, folded
    is_slotless: bool = False
    visibility: Visibility | None = None
    label: str = ""
