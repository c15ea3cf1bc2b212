"""Options that can be given either in a command's text or as separate command options."""

from typing import Literal

from engine.errors import Refusal
from engine.messages import MessageSource
from engine.rules.mechanics import CHECK_RULES
from engine.text.normalization import format_suggestion, normalize_name, quote_input

Visibility = Literal["public", "secret", "blind"]
HIDDEN_VISIBILITIES: tuple[Visibility, ...] = ("secret", "blind")

MAX_BONUS = 30


def merge_option_values[T](description: MessageSource, text_value: T | None, option_value: T | None) -> T | None:
    """Return whichever of `text_value` and `option_value` is set. Raise `Refusal` if both are, and they differ."""
    if text_value is not None and option_value is not None and text_value != option_value:
        raise Refusal(t"You gave {description} twice, as {text_value} and as {option_value}. Give it once.")
    return option_value if text_value is None else text_value


def validate_bonus(bonus: int) -> int:
    """Return `bonus`. Raise `Refusal` if its magnitude exceeds `MAX_BONUS`."""
    if abs(bonus) > MAX_BONUS:
        raise Refusal(t"A bonus is -{MAX_BONUS} to +{MAX_BONUS}, not {bonus:+}.")
    return bonus


def parse_rule_name(input_text: str) -> str:
    """Return the key in `CHECK_RULES` that `input_text` names. Raise `Refusal` if there is none."""
    name = normalize_name(input_text).replace(" ", "").replace("-", "")
    if name not in CHECK_RULES:
        hint = t"The rules are {', '.join(CHECK_RULES)}."
        raise Refusal(t"No rule {quote_input(input_text)}. {format_suggestion(name, CHECK_RULES, hint)}")
    return name
