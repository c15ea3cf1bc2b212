"""Format chances, durations, signed values and armour classes."""

from fractions import Fraction

from bot.ui.markdown import Markdown
from engine.rules.armour import ArmourStyle, format_armour


def format_percent(chance: Fraction) -> str:
    """Format `chance` as a percentage, or as "certain" or "impossible". Never round it to 0% or 100%."""
    numerator, denominator = chance.numerator, chance.denominator
    if numerator in (0, denominator):
        return "certain" if numerator else "impossible"
    tenths = (2000 * numerator + denominator) // (2 * denominator)
    if tenths in (0, 1000):
        return "over 99.9%" if tenths else "under 0.1%"
    return f"{(200 * numerator + denominator) // (2 * denominator)}%" if 10 <= tenths <= 990 else f"{tenths / 10}%"


def format_duration(minutes: int) -> str:
    """Format `minutes` as hours and minutes, or as days if it is a whole number of days greater than one."""
    hours, minutes = divmod(minutes, 60)
    if hours > 24 and not hours % 24 and not minutes:
        return f"{hours // 24} days"
    return " ".join(filter(None, [f"{hours} h" if hours else None, f"{minutes} min" if minutes or not hours else None]))


def format_signed_value(text: str) -> Markdown:
    """Escape the formatted number `text`, except for a leading sign, which escaping would treat as a list marker."""
    sign = {"+": t"+", "-": t"-"}.get(text[:1])
    return Markdown(t"{sign}{text[1:]}" if sign else t"{text}")


def format_armour_class(armour: int, style: ArmourStyle) -> Markdown:
    """Format `armour` as an AC in `style`, with the brackets of `AC 7 [12]` unescaped."""
    return Markdown.from_trusted(format_armour(armour, style))
