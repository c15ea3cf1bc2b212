"""How people write a count of things."""

COUNT = r"(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"
MAX_ITEM_COUNT = 100_000_000  # of one item or coin
