"""Test with blocked commits: responses that miss Discord's first deadline, and shutdown with interactions in flight."""

import signal

import pytest

from tests.process.harness import (
    NOTHING_SAVED_MESSAGE,
    GuildDriver,
    contains_check_result,
    create_bot_process,
    get_first_face,
    list_responses,
)
from tests.process.slow_disk import SLOW_DISK_COMMAND, lock_commits


@pytest.fixture
async def guild(migrated_sqlite_url, tmp_path):
    """Yield a guild with two characters, on a bot process whose commits `lock_commits` can block."""
    async with create_bot_process(migrated_sqlite_url, tmp_path, command=SLOW_DISK_COMMAND) as discord:
        driver = GuildDriver(discord, migrated_sqlite_url)
        await driver.create_characters()
        yield driver


async def test_a_slow_answer_reaches_those_it_was_meant_for(guild, tmp_path):
    discord, ann, gm = guild.discord, guild.ann, guild.gm
    call_card = await guild.run_command(gm, "call", stat="str")
    with lock_commits(tmp_path):
        public, secret, mistyped, pinging, modal_reply, click, rejected_click = slow_replies = [
            await discord.send_command("roll", dice="1d999", actor=ann, wait=False),
            await discord.send_command("roll", dice="1d999", show="secret", actor=ann, wait=False),
            await discord.send_command("check", stat="stelth", actor=ann, wait=False),
            await discord.send_command("call", stat="dex", who=f"<@{ann.id}>", actor=gm, wait=False),
            await discord.send_command("sheet edit", actor=ann, wait=False),
            await discord.click_button(call_card, "Roll", actor=ann, wait=False),
            await discord.click_button(call_card, "Close", actor=ann, wait=False),
        ]
        await discord.wait_until(lambda: all(reply.callback_type for reply in slow_replies))
        assert not any(map(list_responses, (public, secret, pinging, click))), "nothing is shown before it is saved"

    responses = [
        await guild.collect_response(reply)
        for reply in (public, secret, mistyped, pinging, modal_reply, rejected_click)
    ]
    await discord.wait_until(
        lambda: "3d6" in call_card.text and all(message.text not in ("", "…") for message in discord.messages.values())
    )
    public_roll, secret_roll, check = guild.list_rolls()
    assert [message.ephemeral for message in responses] == [False, True, True, False, True, True]
    assert str(get_first_face(public_roll)) in responses[0].text
    assert str(get_first_face(secret_roll)) in responses[1].text
    assert f"<@{ann.id}>" in responses[3].text
    assert "Try again" in responses[4].text
    assert contains_check_result(call_card.text, check)
    assert list_responses(click) == []


async def test_sigterm_finishes_what_is_in_hand(guild, tmp_path):
    discord = guild.discord
    with lock_commits(tmp_path):
        in_flight_replies = [
            await discord.send_command("roll", dice="1d999", actor=guild.ann, wait=False) for _ in range(10)
        ]
        await guild.run_command(guild.bob, "help")  # events arrive in order, so the bot has now received the rolls
        discord.process.send_signal(signal.SIGTERM)
        await discord.wait_until(lambda: "Stopping" in discord.log)
        late_response = await guild.run_command(guild.bob, "roll", dice="3d6")
    await discord.wait_until(lambda: discord.process.returncode is not None)

    assert discord.process.returncode == 0
    assert NOTHING_SAVED_MESSAGE in late_response.text
    for reply, roll in zip(in_flight_replies, guild.list_rolls(), strict=True):
        assert str(get_first_face(roll)) in reply.text
    assert "Traceback" not in discord.log


async def test_sigint_during_an_import_still_answers_it(guild):
    await guild.run_command(
        guild.bob, "sheet import", file=("a.txt", b"Name: Hob\nSTR 9")
    )  # the worker is slow to start
    reply = await guild.discord.send_command(
        "sheet import", file=("a.txt", b"Name: Wulf\nSTR 9"), actor=guild.ann, wait=False
    )
    await guild.discord.wait_until(lambda: reply.callback_type)
    guild.discord.process.send_signal(signal.SIGINT)
    await guild.discord.wait_until(lambda: guild.discord.process.returncode is not None)
    assert guild.discord.process.returncode == 0
    assert "Wulf" in reply.text
