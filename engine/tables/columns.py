"""Format and split a multi-column entry, which is stored as one string: `Copper: 10 · Gold: 2`."""

from collections.abc import Sequence

from engine.text.normalization import normalize_name, truncate_text

MAX_COLUMN_COUNT = 30
MAX_HEADING_LENGTH = 50
COLUMN_SEPARATOR = " · "


def make_distinct_headings(headings: Sequence[str]) -> tuple[str, ...]:
    """Return a unique name for each of `headings`, truncated to `MAX_HEADING_LENGTH`.

    An empty heading becomes `Column N`, and a duplicate gets its column number as a suffix. Return an empty tuple if
    fewer than two headings are non-empty, or if names still collide.
    """
    if sum(map(bool, headings)) < 2:
        return ()
    names: dict[str, str] = {}
    for column_number, heading in enumerate(headings, 1):
        name = heading.replace(COLUMN_SEPARATOR, ", ").rstrip(": ") or f"Column {column_number}"
        if normalize_name(truncate_text(name, MAX_HEADING_LENGTH)) in names:
            name = f"{truncate_text(name, MAX_HEADING_LENGTH - 4)} {column_number}"
        name = truncate_text(name, MAX_HEADING_LENGTH)
        names[normalize_name(name)] = name
    return tuple(names.values()) if len(names) == len(headings) else ()


def format_entry_text(headings: Sequence[str], cells: Sequence[str]) -> str:
    """Join the non-empty `cells` into one string, each after its heading if there are `headings`."""
    if not headings:
        return ", ".join(filter(None, cells))
    return COLUMN_SEPARATOR.join(f"{heading}: {cell}" for heading, cell in zip(headings, cells, strict=True) if cell)


def extract_cell(target_heading: str, headings: Sequence[str], text: str) -> str:
    """Return the cell under `target_heading` in the entry `text`, or an empty string if it has none."""
    pieces, current_heading = [], None
    for piece in text.split(COLUMN_SEPARATOR):
        # A piece with no heading is more of the cell before it.
        heading = max(
            (candidate for candidate in headings if piece.startswith(f"{candidate}: ")), key=len, default=None
        )
        current_heading = heading or current_heading
        if current_heading == target_heading:
            pieces.append(piece.removeprefix(f"{heading}: ") if heading else piece)
    return COLUMN_SEPARATOR.join(pieces)
