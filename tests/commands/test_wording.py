"""Test that replies describe results unambiguously, and that the examples in `/help` work."""

import re

import pytest

from bot.ui.help import TOPICS


async def test_a_bare_success_does_not_read_as_a_mistake(brynn):
    check = await brynn("check", "wis", faces=[4, 4, 4])
    assert "Success, only just" in check and "by 0" not in check


@pytest.mark.parametrize(("command", "input_text"), [("check", "surprise 2in6"), ("roll", "2in6 # surprise")])
async def test_whether_something_happens_is_yes_or_no(brynn, command, input_text):
    for face, expected in ((1, "**Yes**"), (5, "**No**")):
        result = await brynn(command, input_text, faces=[face])
        assert expected in result.markdown and not re.search("Success|Failure|✅|❌", result.text)


async def test_a_chance_says_what_it_was_a_chance_of(brynn):
    assert "Failure by 3 · had a 74% chance to succeed" in await brynn("check", "str 2", faces=[1, 1, 1])
    assert "Opponent wins by 4 · had a 3% chance to win" in await brynn("contest", "str vs 9", faces=[1, 1, 1, 6, 6, 6])


async def test_turning_the_dead_reads_as_a_sentence(gm):
    assert not re.search(r"\b1 Hit Dice", (await gm("table show", "turning")).text)
    assert "Hit Dice of the dead" not in await gm("table roll", "turning")


async def test_a_poison_save_and_a_tool_are_called_that(brynn, newcomer):
    assert "poison save" in await brynn("check", "save poison")
    tool_check = await brynn("check", "str tool")
    assert "tool" in tool_check and "advantage" not in tool_check
    await newcomer("sheet create", "Pip", stats="str 9")
    assert "14" not in (await newcomer("check", "save poison")).error_text


async def test_blind_rolls_can_be_told_apart(gm):
    assert "the left door" in await gm("roll", "1d6 # the left door", show="blind")
    assert "Reaction" in await gm("table roll", "reaction blind")


async def test_recent_shows_a_player_their_own_secrets_and_no_others(brynn, wat):
    await brynn("roll", "1d6 # mine", show="secret")
    await brynn("roll", "1d6 # unseen", show="blind")
    await wat("roll", "1d6 # theirs", show="secret")
    recent = await brynn("log recent")
    assert "mine" in recent and "unseen" not in recent and "theirs" not in recent


async def test_an_entry_that_starts_with_a_number_is_not_a_list(gm):
    await gm("table add", "Purse", file=("purse.csv", b"1,100. And no more\n2,nothing"))
    assert "> 100\\. And no more" in (await gm("table roll", "Purse", faces=[1])).markdown


async def test_the_seed_says_how_to_get_the_verifier(brynn):
    assert (await brynn("log seed")).assert_contains("pip install .", "tenfoot verify")


async def test_help_explains_its_terms(brynn):
    assert (await brynn("help")).assert_contains(
        "The ladder reads 3d6", "2 is hard", "after # a label", "armour class 5"
    )
    help_result = await brynn("help")
    await brynn.select_option(help_result, "Your sheet")
    assert help_result.assert_contains("AC 4 [15] is", "wands 13 (-2) is")


async def test_a_gms_help_begins_with_the_order_of_an_evening(gm):
    assert re.search("/sheet create.*/delve.*/fight.*/treasure.*/xp", (await gm("help")).text, re.S)


async def run_examples(server, member, text):
    """Send each `/command` in the help `text` as `member`, and assert that none is rejected."""
    examples = re.findall(r"`/([^`]+)`", text)
    assert len(examples) > 2
    for example in examples:
        command = max((name for name in server.commands if example.startswith(name)), key=len)
        result = await member(command, example.removeprefix(command).strip() or None)
        assert not result.text.startswith("⚠️"), (example, result)
        if "Fighter" in result.button_labels:
            await member.click_button(result, "Fighter")
            await member.click_button(result, "Starting kit")
        if "Share out" in result.button_labels:
            await member.click_button(result, "Share out")
        if command == "fight" and "at last **End**" in text:
            await member.click_button(result, "End")


@pytest.mark.parametrize("topic", TOPICS.values(), ids=TOPICS)
async def test_every_example_in_help_works_for_someone_new(server, gm, topic):
    help_result = await gm("help")
    if topic.title not in help_result:
        await gm.select_option(help_result, "Getting started")
        await run_examples(server, gm, help_result.markdown)
    await gm.select_option(help_result, topic.title)
    assert topic.title in help_result and "ladder" not in help_result
    await run_examples(server, gm, help_result.markdown)


async def test_every_example_in_help_works_outside_a_server(server, gm):
    await run_examples(server, gm.in_dm, (await gm.in_dm("help")).markdown)


async def test_an_error_names_the_value_that_caused_it(gm, brynn):
    await gm("fight", "2 goblins")
    for command, input_text, options, expected_error in [
        ("xp", "0", {}, "'0' comes to no XP"),
        ("call", "xyzzy", {}, "Nobody here has 'xyzzy' on their sheet"),
        ("call", "dex damage 3d6", {}, "and 'dex' is not one"),
        ("call", "save breath damage 3d6 blind", {}, "Leave out blind"),
        ("call", "dex", {"who": "goblins"}, "Foes have only saves, and 'dex' is not one"),
        ("attack", "Brynn tentacle", {"character": "Goblin 1"}, "has no attack 'tentacle'"),
        ("fight", "surprised", {}, "too late for surprised"),
        ("fight", "lair", {}, "lair goes only with foes that you add"),
        ("treasure", "C show:public", {}, "cannot be public"),
        ("odds", "3d6 secret", {}, "cannot be secret"),
    ]:
        assert expected_error in (await gm(command, input_text, **options)).error_text.replace("`", "")
