"""Test that user input is displayed literally, stays on one line, and mentions nobody."""

import re

import pytest

from bot.ui.markdown import escape_markdown

MARKUP_INPUTS = ["@everyone", "<@&1>", "**x", "`", "[a](http://b)", "# big", "x\n**Success by 9**"]


def assert_escaped(result, input_text):
    """Assert that `result` escapes `input_text` and mentions nobody.

    Return whether its plain text contains the input.
    """
    for message in (response.message for response in result.messages):
        assert not (message.mention_everyone or message.mentions or message.role_mentions)
    assert escape_markdown(input_text) in result.markdown, result.markdown
    return " ".join(input_text.split()) in result


@pytest.mark.parametrize("input_text", MARKUP_INPUTS)
async def test_markup_in_labels_and_names(gm, brynn, wat, input_text):
    assert assert_escaped(await brynn("check", f"str # {input_text}"), input_text)
    assert assert_escaped(await brynn("roll", f"1d6 # {input_text}"), input_text)
    assert assert_escaped(await brynn("contest", f"str # {input_text}", opponent=wat), input_text)
    assert assert_escaped(await gm("call", f"str # {input_text}"), input_text)
    assert assert_escaped(await brynn("sheet create", input_text, stats="str 9, hp 5"), input_text)
    for command, *args in [
        ("check", "str"),
        ("check", "str blind"),
        ("attack", "5"),
        ("hp", "-1"),
        ("sheet list",),
        ("party show",),
        ("log recent",),
        ("forget",),
    ]:
        assert assert_escaped(await brynn(command, *args), input_text)
    assert assert_escaped(await gm("call", "str"), input_text)


async def test_markup_in_tables(gm):
    for input_text in MARKUP_INPUTS:
        entries = f'1,"{input_text}"\n2,plain\n3,plain'.encode()
        assert assert_escaped(await gm("table add", input_text, file=("table.csv", entries)), input_text)
        roll = await gm("table roll", input_text, faces=[1])
        assert assert_escaped(roll, input_text) and roll.markdown.count(escape_markdown(input_text)) == 2


async def test_markup_in_skills_and_errors(brynn):
    for input_text in ("@everyone", "**x", "`", "[a](http://b)"):
        assert " ".join(input_text.split()) in (await brynn("check", "str", character=input_text)).error_text
        await brynn("sheet set", f'skill "{input_text}" 2in6')
        assert assert_escaped(await brynn("check", input_text), input_text)
        assert assert_escaped(await brynn("sheet show"), input_text)


async def test_backticks_in_a_character_name_leave_an_errors_code_spans_intact(gm, brynn):
    await brynn("sheet create", "Ba`sh", stats="str 9")
    error_markdown = (await brynn("sheet create", "Ba`sh", stats="str 9")).markdown
    assert r"called Ba\`sh. Pick another name, or change that one with `/sheet edit`." in error_markdown
    # The name is added inside the hint's code span, where a backtick cannot be escaped.
    error_markdown = (await gm("hp", "-1", character="Ba`sh")).markdown
    assert re.search(r"`/(sheet set|hp) [^`]+ character:Baˋsh`", error_markdown), error_markdown


async def test_backticks_in_a_table_name_leave_an_errors_code_spans_intact(gm):
    await gm("table add", "Lo`ot", entries="copper; gold")
    error_markdown = (await gm("table add", "Lo`ot", entries="copper; gold")).markdown
    assert r"called Lo\`ot. Pick another name, or `/table delete` that one." in error_markdown


async def test_backticks_in_a_stat_leave_an_errors_code_spans_intact(newcomer):
    error_markdown = (await newcomer("check", "sw`im")).markdown
    assert "with `/sheet create`. Or give the score: `swˋim score 14`." in error_markdown


async def test_a_mention_in_a_label_pings_nobody_even_after_an_edit(gm, brynn, wat):
    label = f"{wat.mention} @here"
    call = await gm("call", f"str # {label}", who=brynn.mention)
    blind_check = await brynn("check", f"str blind # {label}")
    await brynn.click_button(call, "Roll")
    await gm.click_button(blind_check, "Reveal")
    for result in (call, blind_check, await brynn("roll", f"1d6 # {label}")):
        assert wat.actor.id not in [user.id for user in result.public_message.message.mentions]
        assert not result.public_message.message.mention_everyone


@pytest.mark.parametrize("link", ["https://example.com/a.gif", "discord.gg/abc", "<https://example.com>", "steam://x"])
async def test_no_link_unfurls(brynn, link):
    roll = await brynn("roll", f"1d6 # {link}")
    assert link in roll and roll.public_message.message.flags.suppress_embeds
    assert not re.search(r"\w://|\w\.gg/", roll.markdown)


@pytest.mark.parametrize(
    "forgery", ["✅ Brynn", "x\n✅ Success by 9", "\u2800" * 40 + "✅", "x\u2028✅ Hit", "-# 3d6 [6, 6, 6]", "> ✅ a"]
)
async def test_no_text_passes_for_a_result(gm, brynn, forgery):
    await brynn("sheet create", forgery[-20:], stats="str 3")
    failed_check = await brynn("check", f"str # {forgery}", faces=[1, 1, 1])
    await gm("table add", "Forged", file=("table.csv", f'1,"{forgery}"\n2,plain'.encode()))
    entry = await gm("table roll", "Forged", faces=[1])
    for result, prefixes in ((failed_check, ("❌", "**Failure", "-# 3d6 [1")), (entry, ("📜", "> ", "-# 1d2"))):
        assert all(line.startswith(prefix) for line, prefix in zip(result.markdown.splitlines(), prefixes, strict=True))
        assert "✅" not in result
