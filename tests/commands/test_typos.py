"""Test seeded single-key typos through the real commands."""

import random
import re
from pathlib import Path

import pytest

from bot.ui import help
from bot.ui.markdown import Markdown
from engine.dice.preprocessing import parse_dice_input
from engine.errors import Refusal
from engine.parsing.commands.checks import parse_check
from engine.parsing.commands.roll import parse_roll
from engine.text.typos import generate_typos

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"
COMMAND_NAME_PATTERN = "check|roll|call|contest|odds|attack|hp|table roll"
MODIFIERS = (("str", 2),)
HIDEABLE_COMMANDS = [
    ("roll", "1d20"),
    ("check", "str"),
    ("check", "search 2in6"),
    ("contest", "str vs 14"),
    ("call", "search 1in6"),
    ("attack", "5"),
    ("table roll", "reaction"),
]


def list_documented_examples():
    """Return `(command, input text)` for each example in the docs and in `/help`."""
    pages = [(DOCS_DIRECTORY / name).read_text("utf-8") for name in ("players.md", "gm.md", "notation.md")]
    help_pages = [help._GETTING_STARTED_HELP, *(topic.text for topic in help.TOPICS.values()), help._NO_SERVER_HELP]
    text = "\n".join([*pages, *(Markdown(page).source for page in help_pages)])
    examples = set(re.findall(rf"`/({COMMAND_NAME_PATTERN}) ([^`]+)`", text))
    notation = pages[2].partition("## What is refused")[0]
    return sorted(
        examples | {("roll", dice) for dice in re.findall(r"`([^`]*\d[^`]*)`", notation) if try_parse_dice(dice)}
    )


def try_parse_dice(dice):
    """Return the parsed notation of `dice`, or None if it is rejected."""
    try:
        return parse_dice_input(dice, MODIFIERS)
    except Refusal:
        return None


def list_phone_typos(text):
    """Return the single-key typos of `text`, including those between the space bar and the keys above it."""
    letter_to_space = [text[:offset] + " " + text[offset + 1 :] for offset, key in enumerate(text) if key in "cvbn"]
    space_to_letter = [text[:offset] + "b" + text[offset + 1 :] for offset, key in enumerate(text) if key == " "]
    return sorted(
        {typo for typo in (*generate_typos(text), *letter_to_space, *space_to_letter) if typo.strip()} - {text}
    )


def sample_items(items, count, seed):
    """Return up to `count` of `items`, chosen deterministically from `seed`."""
    return random.Random(seed).sample(items, min(count, len(items)))


def is_error(result):
    """Return whether `result` is an ephemeral error message."""
    return result.is_ephemeral and "⚠️" in result


@pytest.fixture
async def gm_with_characters(gm, brynn, monkeypatch):
    """Return the GM, with every character that the examples name, and with cooldowns and charts disabled."""
    monkeypatch.setattr("bot.discord_io.cooldowns.Cooldown.consume_quota", lambda *_: None)
    monkeypatch.setattr("bot.ui.odds._draw_totals_chart", lambda *_: None)
    await gm("sheet create", "Ogre", stats="hp 19, ac 5", npc=True)
    stats = "STR 17 INT 8 WIS 10 DEX 7 CON 15 CHA 6, HP 8, SV D12 W13 P14 B15 S16, stealth dex expert, bow 1d6"
    await gm("sheet create", "Hob", stats=stats)
    await gm("check", "dex")
    return gm


def test_no_typo_in_documented_dice_turns_notation_into_a_label():
    """Check only the labels: a reply lists the dice that it rolled, so only a label could hide a typo."""
    for command, example in list_documented_examples():
        if command != "roll" or not (intended := try_parse_dice(example)):
            continue
        label_length = sum(len(expression.label) for expression in intended.expressions)
        for input_text in list_phone_typos(example):
            if notation := try_parse_dice(input_text):
                assert sum(len(expression.label) for expression in notation.expressions) <= (
                    label_length + 3 if label_length else 0
                ), input_text


async def test_a_typo_in_an_example_is_shown_as_rolled_or_refused_with_suggestions_that_work(gm_with_characters):
    for command, example in list_documented_examples():
        for input_text in sample_items(list_phone_typos(example), 4, example):
            result = await gm_with_characters(command, input_text)
            if not is_error(result):
                assert_input_echoed(result, command, input_text)
                continue
            for index, suggestion in enumerate(result.button_labels):
                retry_result = await (
                    gm_with_characters(command, suggestion)
                    if index
                    else gm_with_characters.click_button(result, suggestion)
                )
                assert not is_error(retry_result), (input_text, suggestion)


def assert_input_echoed(result, command, input_text):
    """Assert that `result` displays the dice, numbers and label in `input_text`, unless the roll is blind."""
    if "blind" in input_text:
        return
    normalized_text = result.text.lower().replace(" ", "").replace("×", "*")
    if command == "roll" and (notation := try_parse_dice(input_text)):
        for pool in re.findall(
            r"\d+d\w+",
            "; ".join(expression.format_notation(include_labels=False) for expression in notation.expressions),
        ):
            assert pool.lower() in normalized_text, input_text
    elif command in ("check", "contest", "call", "table roll"):
        for number in re.findall(r"[1-9]\d*", input_text):
            assert number in normalized_text, input_text
    if command != "odds" and " #" in input_text:
        assert input_text.partition(" #")[2].split(";")[0].lower().replace(" ", "") in normalized_text, input_text


def iter_visibility_typos(base_text):
    """Yield `base_text` followed by each typo of `secret` or `blind`, in the word or in the space before it."""
    for prefix, suffix in (("", ""), (" show:", ""), (" # the door", ""), ("", " # the door")):
        for word in ("secret", "blind"):
            visibility_text = f" show:{word}" if "show" in prefix else f" {word}"
            leading_text = base_text if "show" in prefix else base_text + prefix
            yield from (leading_text + typo + suffix for typo in list_phone_typos(visibility_text))


@pytest.mark.parametrize(("command", "base_text"), HIDEABLE_COMMANDS)
async def test_a_typo_in_secret_or_blind_shows_nothing(gm_with_characters, command, base_text):
    for input_text in sample_items(list(iter_visibility_typos(base_text)), 40, base_text):
        result = await gm_with_characters(command, input_text)
        assert result.is_ephemeral or "Reveal" in result.button_labels, input_text
        if is_error(result) and result.button_labels:
            assert (
                re.search(r"\b(secret|blind)\b", result.button_labels[0]) and "public" not in result.button_labels[0]
            ), input_text


def test_every_typo_in_secret_or_blind_is_hidden_or_refused_where_any_word_could_be_a_label():
    for parse, base_text in [(parse_roll, "1d20"), (parse_roll, "1d20+2 listen"), (parse_check, "2in6 search")]:
        for input_text in iter_visibility_typos(base_text):
            try:
                assert parse(input_text).show in ("secret", "blind"), input_text
            except Refusal:
                continue
