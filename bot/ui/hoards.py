"""Format the contents of a treasure hoard."""

from collections import Counter
from collections.abc import Iterator

from bot.ui.layout import COMMA, MIDDLE_DOT, NO_BREAK_SPACE, join_truncated, truncate_markdown
from bot.ui.markdown import Markdown, Markup
from engine.gameplay.characters import purse
from engine.gameplay.treasure.hoard import Hoard, Valuables


def iter_appraisal_lines(hoard: Hoard, worth: int, coin: str) -> Iterator[Markup]:
    """Yield the contents of `hoard`, then its total `worth` in the denomination `coin`."""
    yield from [t"Nothing this time."] if hoard.is_empty else iter_hoard_lines(hoard, coin)
    if worth:
        yield t"Worth **{worth:,} {coin}**"


def iter_hoard_lines(hoard: Hoard, coin: str) -> Iterator[Markup]:
    """Yield the coins, valuables and magic items of `hoard`, with values in the denomination `coin`."""
    if hoard.coins:
        yield t"{purse.format_coins(hoard.coins)}"
    for pieces in hoard.valuables:
        yield _format_valuables(pieces, coin)
    if unnamed_counts := Counter(item.kind for item in hoard.magic if not item.text):
        quantities = COMMA.join(_format_quantity(kind, count) for kind, count in unnamed_counts.items())
        yield t"✨ Magic: {quantities}"
    for item in hoard.magic:
        if item.text:
            yield t"✨ {item.kind.capitalize()}: {truncate_markdown(t'{item.text}', 1000)}"


def _format_valuables(pieces: Valuables, coin: str) -> Markdown:
    """Return the count, name and total value of `pieces`, with their individual values in subtext if several."""
    summary = Markdown(t"{len(pieces.worth):,} {pieces.name} · {sum(pieces.worth):,} {coin}")
    if len(pieces.worth) == 1:
        return summary
    value_texts = [_format_quantity(f"{worth:,}", count) for worth, count in Counter(pieces.worth).items()]
    return Markdown(t"{summary}\n-# {join_truncated(value_texts, 400, MIDDLE_DOT)}")


def _format_quantity(text: str, count: int) -> Markdown:
    """Return `text`, preceded by `count ×` unless `count` is 1."""
    return Markdown(t"{text}" if count == 1 else t"{count}{NO_BREAK_SPACE}×{NO_BREAK_SPACE}{text}")
