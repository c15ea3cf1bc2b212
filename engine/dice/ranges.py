"""Convert a range to dice notation. B/X prints 2d4 as 2-8, 1d6+1 as 2-7, and 2d4 × 10 as 20-80."""

_STANDARD_SIDES = (4, 6, 8, 10, 12, 20, 100)


def format_single_die(sides: int) -> str:
    """Return the notation for one die with `sides` sides. 66 gives `1d066`, as `d66` means tens and units."""
    return "1d066" if sides == 66 else f"1d{sides}"


def convert_range_to_dice(low: int, high: int) -> str:
    """Return notation for dice whose totals run from `low` to `high`. `low` must be less than `high`."""
    if low % 10 == high % 10 == 0 and (
        scaled_dice := _find_unmodified_dice(low // 10, high // 10, (3, *_STANDARD_SIDES))
    ):
        return f"{scaled_dice}*10"
    if unmodified_dice := _find_unmodified_dice(low, high, _STANDARD_SIDES):
        return unmodified_dice
    for dice_count in range(1, 11):
        span_per_die, remainder = divmod(high - low, dice_count)
        if not remainder and span_per_die + 1 in (3, *_STANDARD_SIDES) and (dice_count == 1 or dice_count <= low):
            return f"{dice_count}d{span_per_die + 1}{low - dice_count:+}".removesuffix("+0")
    return f"{format_single_die(high - low + 1)}{low - 1:+}".removesuffix("+0")


def _find_unmodified_dice(low: int, high: int, allowed_sides: tuple[int, ...]) -> str | None:
    return f"{low}d{high // low}" if low and high % low == 0 and high // low in allowed_sides else None
