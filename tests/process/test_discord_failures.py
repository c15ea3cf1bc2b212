"""Test that after a Discord error or a failed handler the user gets an accurate message and no second roll."""

from dataclasses import replace

import pytest

from tests.process.harness import contains_check_result, get_first_face, list_responses
from tests.support.fake_discord import MEMBER_PERMISSIONS

pytestmark = pytest.mark.asyncio(loop_scope="module")

SEND_MESSAGES = 1 << 11
CALLBACK_PATTERN = "POST */callback"


@pytest.mark.parametrize("status", [500, 429])
async def test_one_failure_of_a_command_is_retried(guild, status):
    guild.discord.inject_fault(CALLBACK_PATTERN, status)
    response = await guild.run_command(guild.ann, "roll", dice="1d999")
    (roll,) = guild.list_rolls()
    assert str(get_first_face(roll)) in response.text
    assert not response.ephemeral


@pytest.mark.parametrize("status", [500, 429])
async def test_one_failure_in_a_call_holds_nobody_up(guild, status):
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    guild.discord.inject_fault(CALLBACK_PATTERN, status)
    clicks = [
        await guild.discord.click_button(call_card, "Roll", actor=player, wait=False)
        for player in (guild.ann, guild.bob)
    ]
    await guild.discord.wait_until(
        lambda: all(click.callback_type for click in clicks) and "Waiting" not in call_card.text
    )
    assert [contains_check_result(call_card.text, roll) for roll in guild.list_rolls()] == [True, True]


async def test_a_deleted_call_is_closed_and_the_roll_is_told(guild):
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    guild.discord.inject_fault(CALLBACK_PATTERN, 404, code=10008)
    response = await guild.click_for_response(guild.ann, call_card, "Roll")
    (roll,) = guild.list_rolls()
    assert response.ephemeral
    assert "deleted" in response.text
    assert contains_check_result(response.text, roll)
    assert guild.execute_sql("SELECT closed FROM calls WHERE server = :server") == [(True,)]


async def test_a_missing_permission_is_named_and_the_roll_is_told(guild):
    guild.discord.app_permissions = MEMBER_PERMISSIONS & ~SEND_MESSAGES
    guild.discord.inject_fault(CALLBACK_PATTERN, 403, code=50013)
    response = await guild.run_command(guild.ann, "roll", dice="1d999")
    (roll,) = guild.list_rolls()
    assert "Send Messages" in response.text
    assert "Attach Files" not in response.text
    assert str(get_first_face(roll)) in response.text


async def test_a_call_catches_up_once_the_permission_is_back(guild):
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    guild.discord.inject_fault(CALLBACK_PATTERN, 403, code=50013)
    response = await guild.click_for_response(guild.ann, call_card, "Roll")
    await guild.click_button(guild.ann, call_card, "Roll")
    (roll,) = guild.list_rolls()
    assert "permission" in response.text
    assert contains_check_result(response.text, roll)
    assert contains_check_result(call_card.text, roll)


async def test_a_reveal_that_cannot_be_posted_does_not_claim_to_be(guild):
    secret = await guild.run_command(guild.gm, "roll", dice="1d999", show="secret")
    guild.discord.inject_fault("POST */webhooks/*", 403, code=50013)
    response = await guild.click_for_response(guild.gm, secret, "Reveal")
    assert "permission" in response.text
    assert str(get_first_face(guild.list_rolls()[0])) in response.text


async def test_a_click_that_is_answered_too_late_still_reaches_the_table(guild):
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    guild.discord.inject_fault(CALLBACK_PATTERN, 404, code=10062)
    await guild.discord.click_button(call_card, "Roll", actor=guild.ann, wait=False)
    await guild.discord.wait_until(lambda: "3d6" in call_card.text)
    (roll,) = guild.list_rolls()
    assert contains_check_result(call_card.text, roll)
    assert call_card.allowed_mentions == {"parse": []}


async def test_an_exception_before_the_roll(guild):
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    (call,) = guild.execute_sql("SELECT phrase FROM calls WHERE server = :server")
    guild.execute_sql("UPDATE calls SET phrase = 'rubbish' WHERE server = :server")
    response = await guild.click_for_response(guild.ann, call_card, "Roll")
    assert response.ephemeral
    assert "went wrong on my side" in response.text
    assert f"failed in server {guild.server}" in guild.discord.log
    assert guild.list_rolls() == []

    guild.execute_sql("UPDATE calls SET phrase = :phrase WHERE server = :server", phrase=call.phrase)
    await guild.click_button(guild.ann, call_card, "Roll")
    assert len(guild.list_rolls()) == 1


async def test_an_exception_after_the_roll(guild):
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    await guild.click_button(guild.ann, call_card, "Roll")
    guild.execute_sql("UPDATE rolls SET dice = '[]' WHERE server = :server")
    for _ in range(2):
        response = await guild.click_for_response(guild.bob, call_card, "Roll")
        assert "went wrong on my side" in response.text
        assert [roll.name for roll in guild.list_rolls()] == ["Brynn", "Osric"]


async def test_a_command_that_is_delivered_twice_is_rolled_once(guild):
    reply = await guild.discord.send_command("hp", change="-1", actor=guild.ann, wait=False)
    await guild.discord.redeliver_interaction(reply)
    await guild.collect_response(reply)
    await guild.discord.redeliver_interaction(reply)
    await guild.run_command(guild.ann, "hp", change="-1")
    assert len(list_responses(reply)) == 1
    assert guild.execute_sql("SELECT sheet ->> 'hp' FROM characters WHERE server = :server AND name = 'Brynn'") == [
        (6,)
    ]


async def test_a_result_too_late_for_its_command_is_posted_in_the_channel(guild):
    guild.discord.inject_fault(CALLBACK_PATTERN, 404, code=10062)
    await guild.discord.send_command("roll", dice="1d999 # too late", actor=guild.ann, wait=False)
    await guild.discord.wait_until(
        lambda: any("too late" in message.text for message in guild.discord.messages.values())
    )
    assert len(guild.list_rolls()) == 1


async def test_a_table_is_kept_if_its_copy_cannot_be_sent(guild):
    await guild.run_command(guild.gm, "table add", name="Loot", entries="copper; gold")
    guild.discord.inject_fault(CALLBACK_PATTERN, 403, code=50013)
    assert "not deleted" in (await guild.run_command(guild.gm, "table delete", name="Loot")).text
    assert "copper" in (await guild.run_command(guild.gm, "table show", name="Loot")).text


@pytest.mark.parametrize("code", [40060, 10062])
async def test_a_deferral_that_failed_but_was_applied_is_carried_through(guild, code):
    guild.discord.duplicate_ack_error_code = code
    guild.discord.inject_fault(CALLBACK_PATTERN, 500, applied=True)
    assert "Wulf" in (await guild.run_command(guild.ann, "sheet import", file=("a.txt", b"Name: Wulf\nSTR 9"))).text


@pytest.mark.parametrize("code", [40060, 10062])
async def test_a_reveal_that_failed_but_was_applied_is_posted(guild, code):
    secret = await guild.run_command(guild.gm, "roll", dice="1d999", show="secret")
    guild.discord.duplicate_ack_error_code = code
    guild.discord.inject_fault(CALLBACK_PATTERN, 500, applied=True)
    posted = await guild.click_for_response(guild.gm, secret, "Reveal")
    assert not posted.ephemeral and str(get_first_face(guild.list_rolls()[0])) in posted.text


async def test_an_answered_roll_is_not_posted_again_when_discord_calls_it_unknown(guild):
    discord = guild.discord
    discord.inject_fault(CALLBACK_PATTERN, 404, code=10062, applied=True)
    reply = await discord.send_command("roll", dice="1d999 # only once", actor=guild.ann)
    await discord.wait_until(lambda: f"{reply.payload['id']} had its answer already" in discord.log)
    assert sum("only once" in message.text for message in discord.messages.values()) == 1


@pytest.mark.parametrize("visibility", ["public", "blind"])
async def test_a_click_in_an_archived_thread_is_answered_in_a_direct_message(guild, visibility):
    discord, thread_fields = guild.discord, {"channel": guild.server + 7, "thread_of": guild.ann.channel_id}
    call_card = await guild.run_command(replace(guild.gm, **thread_fields), "call", stat="str", show=visibility)
    discord.archived_thread_ids.add(thread_fields["channel"])
    await discord.click_button(call_card, "Roll", actor=replace(guild.ann, **thread_fields), wait=False)

    def list_direct_messages():
        dm_channel_id = str(replace(guild.ann, guild=None).channel_id)
        return [
            message
            for message in discord.messages.values()
            if message.data["channel_id"] == dm_channel_id and str(thread_fields["channel"]) in message.text
        ]

    await discord.wait_until(list_direct_messages)
    (response,), (roll,) = list_direct_messages(), guild.list_rolls()
    assert "reopens" in response.text
    assert contains_check_result(response.text, roll) == (visibility == "public")


async def test_a_failed_edit_does_not_cost_the_gm_their_ping(guild):
    call_card = await guild.run_command(guild.gm, "call", stat="str 1h")
    await guild.click_button(guild.ann, call_card, "Roll")
    guild.discord.inject_fault(CALLBACK_PATTERN, 403, code=50013)
    last_click = await guild.discord.click_button(call_card, "Roll", actor=guild.bob)
    await guild.discord.wait_until(lambda: last_click.followups)
    (ping,) = last_click.followups
    assert not ping.ephemeral and f"<@{guild.gm.id}>" in ping.text and "Everyone has rolled" in ping.text


async def test_a_card_that_is_posted_late_is_kept_up_to_date(guild):
    guild.discord.inject_fault(CALLBACK_PATTERN, 404, code=10062)
    await guild.discord.send_command("call", stat="str # late call", actor=guild.gm, wait=False)
    await guild.discord.wait_until(lambda: guild.execute_sql("SELECT 1 FROM live_messages WHERE server = :server"))
    (call_card,) = [message for message in guild.discord.messages.values() if "late call" in message.text]
    await guild.run_command(guild.ann, "check", stat="str")
    await guild.discord.wait_until(lambda: "3d6" in call_card.text)


async def test_a_long_name_fits_on_a_button(guild):
    await guild.run_command(guild.ann, "sheet set", stats=f"name: {'𝔚' * 40}")
    assert any(
        label.startswith("Dead: 𝔚")
        for label in (await guild.run_command(guild.gm, "hp", change="=0 party")).button_labels
    )
