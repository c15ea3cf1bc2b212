"""Reads a date."""

from datetime import UTC, date, datetime, time, timedelta

from engine.errors import Refusal
from engine.text.normalization import quote_input


def parse_day_start(date_text: str, day_offset: int = 0) -> int:
    """Return the Unix time of midnight UTC, `day_offset` days after the ISO date `date_text`."""
    try:
        return int(
            datetime.combine(date.fromisoformat(date_text.strip()) + timedelta(day_offset), time(), UTC).timestamp()
        )
    except ValueError, OverflowError:
        raise Refusal(
            t"{quote_input(date_text)} is not a date that I can be sure of. Write it as `2027-01-31`."
        ) from None
