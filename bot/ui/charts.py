"""Draw bar charts sized for a phone. Pillow is imported when the first chart is drawn.

A chart has its own dark background, so it looks the same in either theme. Success bars are solid and failure bars are
hollow, so that colour is never the only indicator. The built-in font covers little beyond ASCII, so user text belongs
in the message.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from itertools import accumulate, count, pairwise
from math import ceil, floor, fsum, gcd, log10, ulp
from typing import TYPE_CHECKING, Literal, NamedTuple

from bot.ui.reply import Chart
from engine.dice.distribution import Distribution
from engine.text.normalization import truncate_text

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont, ImageFont

BarStyle = Literal["plain", "success", "draw", "failure"]
Rectangle = tuple[float, float, float, float]

MAX_COLUMN_COUNT = 36
MAX_ALT_TEXT_LENGTH = 1024
TAIL_PROBABILITY = 0.0005  # omitted from each end of a distribution that is too wide to display in full
MIN_RELATIVE_BAR_WIDTH = 0.4  # a narrower hollow bar would look solid

CHART_WIDTH, CHART_HEIGHT, MARGIN, ROW_HEIGHT = 720, 440, 24, 50
FONT_SIZE, SMALL_FONT_SIZE, TITLE_FONT_SIZE = 27, 21, 32

# One byte per pixel encodes several times faster than RGB. Palette indexes up to TEXT_COLOUR are a gradient from the
# background to the text colour, for anti-aliasing. The flat colours follow.
GRID_COLOUR, MUTED_COLOUR, TEXT_COLOUR, BLUE, GREEN, ORANGE, YELLOW = 10, 48, 63, 64, 65, 66, 67
_SHADES = [
    background_level + (245 - background_level) * shade // TEXT_COLOUR
    for shade in range(TEXT_COLOUR + 1)
    for background_level in (35, 37, 43)
]
_PALETTE = bytes(_SHADES) + bytes.fromhex("70a0ff 48d0a0 f08c6e ffd65a")


class ChartColumn(NamedTuple):
    """A vertical bar that covers the values from `low` to `high`, inclusive."""

    low: int
    high: int
    height: float
    style: BarStyle = "plain"
    expected: float | None = None
    width: float = 1  # relative to a full bar; the first and last columns may cover fewer totals

    @property
    def drawn_height(self) -> float:
        """The height scaled to a full-width bar, so that a uniform distribution looks flat."""
        return self.height / self.width


class ChartRow(NamedTuple):
    """A horizontal stacked bar, with a label on its left and a value on its right."""

    label: str
    segments: Sequence[tuple[float, BarStyle]]  # consecutive fractions of the full width
    value: str


def format_decimal(number: float) -> str:
    """Format `number` to two decimal places, without trailing zeros."""
    return f"{number:z,.2f}".rstrip("0").rstrip(".")


def format_column_range(column: ChartColumn) -> str:
    """Return the range of values that `column` covers, or its only value."""
    return str(column.low) if column.low == column.high else f"{column.low} to {column.high}"


def build_histogram(
    odds: Distribution, get_margin: Callable[[int], int] | None, max_columns: int = MAX_COLUMN_COUNT
) -> list[ChartColumn]:
    """Group the totals of `odds` into at most about `max_columns` columns, of equal width except at the two ends.

    A total succeeds if `get_margin` returns 0 or more for it. No column contains both a success and a failure. The rare
    tails of a wide distribution are omitted.
    """

    def get_style(total: int) -> BarStyle:
        if get_margin is None:
            return "plain"
        return "success" if get_margin(total) >= 0 else "failure"

    outcomes = odds.outcomes
    chances = [weight / odds.total_weight for weight in odds.weights]
    step = (
        1
        if isinstance(outcomes, range)
        else gcd(*(current - previous for previous, current in pairwise(outcomes))) or 1
    )
    low, high = _find_visible_range(odds, chances, get_style)
    full_range = odds.max - odds.min
    if full_range // step < max_columns or high - low > 0.9 * full_range:  # omitting the tails would save little
        low, high = odds.min, odds.max
    width = step * round(_round_up_to_step(ceil(((high - low) // step + 1) / max_columns)))

    # Columns are laid out from the first total at which the verdict changes.
    totals = range(low, high + 1, step)
    boundary = totals[bisect_left(totals, True, key=lambda total: get_style(total) != get_style(low)) % len(totals)]
    columns = []
    for start in range(low - (low - boundary) % width, high + 1, width):
        first, last = max(start, odds.min), min(start + width - step, odds.max)
        column_slice = slice(bisect_left(outcomes, first), bisect_left(outcomes, last + 1))
        chance = fsum(chances[column_slice])
        if not chance and any(odds.weights[column_slice]):
            chance = ulp(0)  # the probability underflows, but is not zero
        columns.append(ChartColumn(first, last, chance, get_style(first), width=(last - first + step) / width))
    return columns


def _find_visible_range(
    odds: Distribution, chances: list[float], get_style: Callable[[int], BarStyle]
) -> tuple[int, int]:
    """Return the lowest and highest totals to display. The range includes a success and a failure, however rare."""
    cumulative_chances = list(accumulate(chances))
    low, high = (
        odds.outcomes[bisect_left(cumulative_chances, quantile)]
        for quantile in (TAIL_PROBABILITY, 1 - TAIL_PROBABILITY)
    )
    if get_style(odds.min) == get_style(odds.max):
        return low, high
    possible_totals = [total for total, _ in odds.iter_weighted_outcomes()]
    boundary_index = bisect_left(possible_totals, True, key=lambda total: get_style(total) == get_style(odds.max))
    return min(low, possible_totals[boundary_index - 1]), max(high, possible_totals[boundary_index])


def _round_up_to_step(number: float) -> float:
    """Round `number` up to 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(number))
    return next(multiplier * power for multiplier in (1, 2, 5, 10) if multiplier * power >= number)


def draw_column_chart(
    title: str,
    columns: Sequence[ChartColumn],
    alt_text: str,
    format_height: Callable[[float], str],
    min_step: float = 0,
) -> Chart:
    """Draw a vertical bar chart. `format_height` labels the grid lines, which are at least `min_step` apart."""
    canvas = _Canvas(title, CHART_HEIGHT)
    canvas.draw_legend({column.style for column in columns}, has_expected=columns[0].expected is not None)
    if len(columns) > 2 and columns[1].low != columns[1].high:
        canvas.draw_text(
            CHART_WIDTH - MARGIN,
            86,
            f"Bars of {columns[2].low - columns[1].low:,}",
            "rm",
            MUTED_COLOUR,
            SMALL_FONT_SIZE,
        )
    max_height = max(max(column.drawn_height, column.expected or 0) for column in columns)
    step = max(min_step, _round_up_to_step(max_height / 5.25))
    levels = [step * level for level in range(floor(max_height * 1.05 / step) + 1)]
    left = MARGIN + 12 + max(_measure_text_width(format_height(level)) for level in levels)
    top, bottom = 120, CHART_HEIGHT - 58
    widths = [max(column.width, MIN_RELATIVE_BAR_WIDTH) for column in columns]
    pitch = (CHART_WIDTH - MARGIN - left) / sum(widths)
    slots = list(pairwise(accumulate((width * pitch for width in widths), initial=left)))

    def calculate_y(height: float) -> float:
        return bottom - (bottom - top) * height / (max_height * 1.05)

    for level in levels:
        canvas.image_draw.line((left, calculate_y(level), CHART_WIDTH - MARGIN, calculate_y(level)), GRID_COLOUR, 2)
        canvas.draw_text(left - 12, calculate_y(level), format_height(level), "rm", MUTED_COLOUR)
    for column, (start, end) in zip(columns, slots, strict=True):
        gap = max(1.5, (end - start) * 0.1)
        if column.height:
            canvas.draw_bar(
                (start + gap, min(calculate_y(column.drawn_height), bottom - 2), end - gap, bottom), column.style
            )
        if column.expected is not None:
            canvas.draw_expected_marker(start, end, calculate_y(column.expected))
    for index, label in _select_ticks(columns, pitch):
        middle, half_width = sum(slots[index]) / 2, _measure_text_width(label) / 2
        canvas.image_draw.line((middle, bottom + 3, middle, bottom + 10), MUTED_COLOUR, 2)
        canvas.draw_text(min(max(middle, half_width + 4), CHART_WIDTH - half_width - 4), bottom + 30, label, "mm")
    return canvas.encode_chart(alt_text)


def _select_ticks(columns: Sequence[ChartColumn], pitch: float) -> list[tuple[int, str]]:
    """Return the column index and label of as many ticks as fit, always including the success next to a failure."""
    label_width = max(_measure_text_width(str(column.low)) for column in (columns[0], columns[-1])) + 14
    extra_spacing = (
        pitch * (1 - max(MIN_RELATIVE_BAR_WIDTH, min(column.width for column in columns))) / 2
    )  # beside a narrow bar
    stride = next(stride for stride in count(1) if stride * pitch >= label_width + extra_spacing)
    boundary_indexes = [index for index, (left, right) in enumerate(pairwise(columns)) if left.style != right.style]
    is_low_success = bool(boundary_indexes) and columns[0].style == "success"
    anchor = boundary_indexes[0] + (not is_low_success) if boundary_indexes else 0
    indexes = range(anchor % stride, len(columns), stride)
    return [(index, str(columns[index].high if is_low_success else columns[index].low)) for index in indexes]


def draw_row_chart(title: str, rows: Sequence[ChartRow], alt_text: str) -> Chart:
    """Draw a horizontal bar chart with one stacked bar for each of `rows`."""
    top = 76
    canvas = _Canvas(title, top + ROW_HEIGHT * len(rows) + MARGIN // 2)
    left = MARGIN + 16 + max(_measure_text_width(row.label) for row in rows)
    right = CHART_WIDTH - MARGIN - 16 - max(_measure_text_width(row.value) for row in rows)
    for index, row in enumerate(rows):
        middle, start = top + ROW_HEIGHT * (index + 0.5), left
        canvas.draw_text(MARGIN, middle, row.label)
        canvas.image_draw.rectangle((left, middle - 15, right, middle + 15), GRID_COLOUR)
        for share, style in row.segments:
            if share:
                end = start + max(2, share * (right - left))
                canvas.draw_bar((start, middle - 15, end, middle + 15), style)
                start = end
        canvas.draw_text(CHART_WIDTH - MARGIN, middle, row.value, "rm")
    return canvas.encode_chart(alt_text)


@cache
def _load_font(size: int) -> FreeTypeFont | ImageFont:
    """Return Pillow's default font at `size`, cached."""
    from PIL.ImageFont import load_default

    return load_default(size)


def _measure_text_width(text: str, size: int = FONT_SIZE) -> float:
    """Return the width of `text` in pixels at the font `size`."""
    return float(_load_font(size).getlength(text))


class _Canvas:
    """A titled, palette-indexed image, with methods that draw the elements of a chart."""

    def __init__(self, title: str, height: int) -> None:
        from PIL import Image, ImageDraw

        self._image = Image.new("L", (CHART_WIDTH, height))
        self.image_draw = ImageDraw.Draw(self._image)
        size = (
            TITLE_FONT_SIZE
            if _measure_text_width(title, TITLE_FONT_SIZE) <= CHART_WIDTH - 2 * MARGIN
            else SMALL_FONT_SIZE
        )
        self.draw_text(MARGIN, 38, title, size=size)

    def draw_text(
        self, x: float, y: float, text: str, anchor: str = "lm", colour: int = TEXT_COLOUR, size: int = FONT_SIZE
    ) -> None:
        """Draw `text` with its Pillow `anchor` at (`x`, `y`), in the palette index `colour`."""
        self.image_draw.text((round(x), round(y)), text, colour, _load_font(size), anchor)

    def draw_bar(self, bounds: Rectangle, style: BarStyle) -> None:
        """Draw a bar in `bounds`: solid for the plain and success styles, hollow for failure, and striped for draw."""
        left, top, right, bottom = map(round, bounds)
        if style in ("plain", "success"):
            self.image_draw.rectangle((left, top, right, bottom), BLUE if style == "plain" else GREEN)
        elif style == "failure":
            self.image_draw.rectangle((left, top, right, bottom), 0, ORANGE, min(3, (bottom - top + 1) // 2))
        else:
            for stripe in range(left, right + 1, 8):
                self.image_draw.rectangle((stripe, top, min(stripe + 3, right), bottom), YELLOW)

    def draw_expected_marker(self, left: float, right: float, y: float) -> None:
        """Draw the horizontal line that marks an expected value."""
        # a dark outline, for contrast with a bar
        self.image_draw.line((left, y, right, y), 0, 9)
        self.image_draw.line((left, y, right, y), YELLOW, 5)

    def draw_legend(self, styles: set[BarStyle], has_expected: bool) -> None:
        """Draw the legend for `styles`, with the expected-value marker if `has_expected`."""
        labels: dict[BarStyle, str] = (
            {"plain": "Rolled"} if has_expected else {"success": "Success", "failure": "Failure"}
        )
        x, y = float(MARGIN), 86
        for style, label in labels.items():
            if style in styles:
                self.draw_bar((x, y - 11, x + 22, y + 11), style)
                self.draw_text(x + 34, y, label, colour=MUTED_COLOUR)
                x += 66 + _measure_text_width(label)
        if has_expected:
            self.draw_expected_marker(x, x + 30, y)
            self.draw_text(x + 42, y, "Expected", colour=MUTED_COLOUR)

    def encode_chart(self, alt_text: str) -> Chart:
        """Encode the image as a PNG, and return it with `alt_text` truncated to `MAX_ALT_TEXT_LENGTH`."""
        self._image.putpalette(_PALETTE)
        png = BytesIO()
        self._image.save(png, "PNG", compress_level=1)
        return Chart(png.getvalue(), truncate_text(alt_text, MAX_ALT_TEXT_LENGTH))
