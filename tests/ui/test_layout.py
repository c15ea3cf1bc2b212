"""Test the joining of `Markdown`, and its truncation to fit a message."""

import pytest

from bot.ui.layout import COMMA, join_inline, join_names, join_truncated, paginate_blocks, truncate_markdown
from bot.ui.markdown import Markdown


@pytest.mark.parametrize("items", [["a" * 90], ["a" * 100], ["a" * 49, "b" * 49], []])
def test_a_list_that_fits_is_shown_whole(items):
    templates = [t"{item}" for item in items]
    assert (
        join_truncated(templates, 100, COMMA).source
        == join_truncated(iter(templates), 100, COMMA, total_count=len(items)).source
        == ", ".join(items)
    )


def test_a_list_that_does_not_fit_leaves_room_to_say_so():
    assert join_names(["a" * 49, "b" * 49, "c"], 100).source == f"{'a' * 49}, …and 2 more"
    assert join_truncated([t"{'a' * 101}"], 100).source == "…and 1 more"


def test_empty_parts_are_omitted():
    assert join_inline(t"**a**", None, "", t"{''}", Markdown(), Markdown(t"b")).source == "**a** · b"


def test_a_plain_string_cannot_be_joined():
    with pytest.raises(TypeError, match="not str"):
        join_inline(t"a", "*b*")


def test_limits_count_escapes_and_utf16_code_units():
    assert [page.source for page in paginate_blocks([t"{'*'}", t"🎲", t"a"], max_length=4)] == ["\\*", "🎲\na"]
    assert truncate_markdown(t"🎲🎲🎲", 5).source == "🎲🎲…"
