"""Test the `Markdown` type."""

import pickle
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from bot.ui.markdown import SUCCESS_EMOJI, Markdown
from bot.ui.numbers import format_signed_value


@pytest.mark.parametrize(
    ("template", "expected_source"),
    [
        (t"-# **[a]** ✅\n", "-# **[a]** ✅\n"),
        (t"**{'*Al* @everyone'}**", r"**\*Al\* \@everyone**"),
        (t"{' a\n# b '}", "a # b"),
        (t"{'✅'} {SUCCESS_EMOJI}", "✓ ✅"),
        (t"{-1} {2:+} {1200:,} {-0.25:.0%} {Fraction(-1, 2)}", "-1 +2 1,200 -25% -1/2"),
        (t"{'-1'} {[3, 4]}", r"\-1 \[3, 4\]"),
        (t"{'a':*>3} {'_'!r}", r"\*\*a '\_'"),
        (t"a{None}b", "ab"),
        (t"{t'**{"_"}**'} {Markdown(t'**{"_"}**')}", r"**\_** **\_**"),
    ],
)
def test_only_interpolated_text_is_escaped(template, expected_source):
    assert Markdown(template).source == expected_source


def test_a_plain_string_is_rejected():
    with pytest.raises(TypeError, match="not str"):
        Markdown("**a**")
    with pytest.raises(TypeError, match="not str"):
        Markdown(t"a") + "**b**"


def test_mypy_rejects_a_plain_string_as_the_text_of_a_reply(tmp_path):
    program_path = tmp_path / "program.py"
    program_path.write_text('from bot.ui.reply import Reply\nReply("text")\nReply(f"{1}")\n')
    command = [sys.executable, "-m", "mypy", "--no-color-output", program_path]
    output = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False).stdout
    assert re.findall(r':(\d): error: .*"str"; expected "Markdown"', output) == ["2", "3"], output


def test_markdown_cannot_be_interpolated_into_an_f_string():
    with pytest.raises(TypeError, match="f-string"):
        _ = f"{Markdown(t'a')}"


def test_markdown_is_a_value_that_is_not_a_string():
    markdown = Markdown(t"**{'_'}**")
    assert not isinstance(markdown, str) and markdown != markdown.source
    assert pickle.loads(pickle.dumps(markdown)) == markdown == Markdown.from_trusted(r"**\_**")
    assert len({markdown, Markdown(markdown), Markdown()}) == 2
    assert markdown and not Markdown() and not Markdown(t"{''}")


@pytest.mark.parametrize(("text", "expected_source"), [("+1", "+1"), ("-3.5", "-3.5"), ("=4", "=4"), ("-*", r"-\*")])
def test_the_sign_of_a_formatted_number_is_not_escaped(text, expected_source):
    assert format_signed_value(text).source == expected_source
