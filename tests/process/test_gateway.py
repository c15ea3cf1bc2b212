"""Interactions that arrive late, or in a shape that the bot does not expect."""

import asyncio

import pytest

from bot.discord_io.messages import parse_component_event
from tests.process import odd_hosts
from tests.process.harness import TENFOOT_COMMAND, GuildDriver, create_bot_process

TEXT_DISPLAY = {"type": 10, "id": 1}
TICKED_BOXES = {"type": 18, "component": {"type": 22, "custom_id": "boxes", "values": ["1", "2"]}}


@pytest.mark.parametrize("host", [None, "a year ahead", "a year behind"])
async def test_a_command_that_discord_has_failed_changes_nothing(migrated_url, tmp_path, host):
    async with create_bot_process(
        migrated_url, tmp_path, command=odd_hosts.build_command(host) if host else TENFOOT_COMMAND
    ) as discord:
        driver = GuildDriver(discord, migrated_url)
        await driver.create_characters()
        await driver.run_command(driver.ann, "gear", change="+100 gp")
        commands = [("hp", "-6"), ("gear", "give 30 gp to Osric")]

        async with discord.suspend_gateway():
            failed = [
                await discord.send_command(name, change=text, actor=driver.ann, wait=False) for name, text in commands
            ]
            await asyncio.sleep(3.5)
            for reply in failed:
                reply.sent_at -= discord.ack_timeout_seconds  # which the tests make far longer than Discord's
            retries = [
                await discord.send_command(name, change=text, actor=driver.ann, wait=False) for name, text in commands
            ]
        for reply in retries:
            await driver.collect_response(reply)

        sheet_text = (await driver.run_command(driver.ann, "sheet show")).text.replace("\N{NO-BREAK SPACE}", " ")
        assert "2/8" in sheet_text and "70 gp" in sheet_text
        await discord.wait_until(lambda: discord.log.count("arrived too late") == 2)
        discord.reset_faults()  # only Discord can say for certain that they are too late, so the bot asked


async def test_a_clock_that_jumps_rejects_no_live_command(isolated_guild):
    isolated_guild.discord.advance_clock(-3600)
    assert "takes 6" in (await isolated_guild.run_command(isolated_guild.ann, "hp", change="-6")).text
    assert (await isolated_guild.discord.send_command("sheet edit", actor=isolated_guild.ann)).modal


def test_each_input_of_a_modal_keeps_its_own_values():
    text_box = {"type": 1, "components": [{"type": 4, "custom_id": "text", "value": "Name: Al"}]}
    event = parse_component_event({"custom_id": "sheet_pasted:1", "components": [TEXT_DISPLAY, text_box, TICKED_BOXES]})
    assert event.inputs == (("Name: Al",), ("1", "2"))
    assert parse_component_event({"custom_id": "play:0", "values": ["1", "2"]}).inputs == (("1", "2"),)


async def test_no_interaction_ends_the_process(isolated_guild):
    driver, discord = isolated_guild, isolated_guild.discord
    form = await discord.send_command("sheet import", actor=driver.ann)
    text_box = {"type": 18, "component": {"type": 4, "custom_id": "text", "value": "Name: Hob\nSTR 9"}}

    reply = await discord.submit_components(form, [TEXT_DISPLAY, text_box])
    assert "Hob" in (await driver.collect_response(reply)).text
    reply.payload["data"]["components"] = 7
    await discord.redeliver_interaction(reply)
    del reply.payload["token"]
    await discord.redeliver_interaction(reply)

    assert "Brynn" in (await driver.run_command(driver.ann, "check", stat="str")).text
    assert discord.log.count("Could not read interaction") == 2
