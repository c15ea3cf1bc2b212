"""A number as a spreadsheet shows it under a format such as `0.0`, `0%`, `+0;-0` or `0"-in-6"`."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

_LONGEST_FORMAT = 255  # Excel's own limit
_PIECE = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|[#0?][#0?,]*(?:\.[#0?]+)?|.', re.I)
_DIGITS = re.compile(r"general|[#0?].*", re.I)
_ROUNDING = Context(prec=600, rounding=ROUND_HALF_UP)


def shown_number(number: float, number_format: str) -> str:
    """In full, if the format is one of the rare kinds: fractions, exponents and conditions."""
    in_full = f"{number:.15g}"
    if number_format == "General" or len(number_format) > _LONGEST_FORMAT or not Decimal(in_full).is_finite():
        return in_full
    sections = _sections(number_format)
    place = min(0 if number > 0 else 1 if number < 0 else 2, len(sections))
    has_its_own = place < len(sections)
    pieces = sections[place if has_its_own else 0]
    digits = [piece for piece in pieces if _DIGITS.fullmatch(piece)]
    if len(digits) > 1 or "@" in pieces or re.search(r"\[[<>=]", number_format):
        return in_full
    size = abs(Decimal(in_full)) * (100 if "%" in pieces else 1)
    sign = "-" if number < 0 and not has_its_own else ""
    return sign + "".join(_digits(size, piece) if piece in digits else _literal(piece) for piece in pieces).strip()


def _sections(number_format: str) -> list[list[str]]:
    """For positive numbers, negative ones and zero."""
    sections: list[list[str]] = [[]]
    for piece in _PIECE.findall(number_format):
        if piece == ";":
            sections.append([])
        else:
            sections[-1].append(piece)
    return sections


def _digits(size: Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return f"{float(size):.15g}"
    whole, _, fraction = pattern.partition(".")
    rounded = size.quantize(Decimal(1).scaleb(-len(fraction)), context=_ROUNDING)
    before, _, after = format(rounded, ",f" if "," in whole else "f").partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + (f".{after}" if after else "")


def _literal(piece: str) -> str:
    if len(piece) == 1:
        return piece
    if piece[0] == '"':
        return piece[1:-1]
    return piece[1:] if piece[0] == "\\" else ""  # a colour, or padding
