"""Test that SIGKILL loses no result that a user has been shown."""

import asyncio
import itertools
import json
import random

from tests.process.harness import STATS, contains_check_result, get_first_face, list_responses
from tests.support.fake_discord.limits import TOKEN_LIFETIME_SECONDS


async def test_a_sheet_survives_and_stays_in_its_server(isolated_guild):
    guild = isolated_guild
    await guild.discord.restart()
    check = await guild.run_command(guild.ann, "check", stat="str", dc="2")
    assert all(expected in check.text for expected in ("Brynn", "STR 17", "DC 2", "74%"))
    assert not check.ephemeral

    other_guild = await guild.create_other_guild()
    assert "no character" in (await other_guild.run_command(other_guild.ann, "check", stat="str", dc="2")).text
    assert "No character" in (await other_guild.run_command(other_guild.gm, "sheet show", character="Brynn")).text
    assert await guild.discord.get_autocomplete_choices("sheet show", "character", "", actor=other_guild.gm) == []
    assert other_guild.list_rolls() == []


async def test_a_call_carries_on_after_its_tokens_expire(isolated_guild):
    guild = isolated_guild
    await guild.run_command(guild.make_player(3), "sheet create", name="Wulf", stats=STATS)
    call_card = await guild.run_command(guild.gm, "call", stat="str", dc="2")
    await guild.click_button(guild.ann, call_card, "Roll")
    (first_roll,) = guild.list_rolls()

    await guild.discord.restart()
    guild.discord.advance_clock(TOKEN_LIFETIME_SECONDS + 1)
    await guild.run_command(guild.ann, "sheet set", stats="str 3")
    assert "already rolled" in (await guild.click_for_response(guild.ann, call_card, "Roll")).text
    await guild.click_button(guild.bob, call_card, "Roll")
    await guild.click_button(guild.gm, call_card, "Roll the rest")
    await guild.click_button(guild.gm, call_card, "Close")

    rolls = guild.list_rolls()
    assert [roll.name for roll in rolls] == ["Brynn", "Osric", "Wulf"]
    assert rolls[0] == first_roll
    assert all(contains_check_result(call_card.text, roll) for roll in rolls)
    assert "STR 3" not in call_card.text
    assert "Roll" not in call_card.button_labels


async def test_an_open_form_survives(isolated_guild):
    guild = isolated_guild
    modal_reply = await guild.discord.send_command("sheet edit", actor=guild.ann)
    await guild.discord.restart()
    await guild.submit_modal(modal_reply, STATS.replace("17", "12"))
    assert "STR 12" in (await guild.run_command(guild.ann, "check", stat="str")).text


async def test_twenty_kills_under_load(isolated_guild, tmp_path):
    guild, discord = isolated_guild, isolated_guild.discord
    rng, name_counter = random.Random(20), itertools.count()
    sent_commands = []

    async def send_commands_forever(member):
        """Send commands back to back, so that a kill can interrupt any phase of one."""
        while True:
            name = f"Hireling {next(name_counter)}"
            await send_and_record("sheet create", member, name=name, stats="STR 9")
            await send_and_record("roll", member, dice="1d1000000")
            await send_and_record("sheet set", member, stats="str 15", character=name)

    async def send_and_record(command, member, **options):
        reply = await discord.send_command(command, options, actor=member, wait=False)
        sent_commands.append((command, options, reply))
        await guild.collect_response(reply)

    for kill_index in range(20):
        members = [guild.make_player(100 * kill_index + player_index) for player_index in range(10, 22)]
        target_count = len(sent_commands) + rng.randint(40, 90)
        load_tasks = [asyncio.create_task(send_commands_forever(member)) for member in members]
        await discord.wait_until(lambda target_count=target_count: len(sent_commands) >= target_count)
        for task in load_tasks:
            task.cancel()
        await discord.restart()

    rolls_by_interaction = {roll.interaction: roll for roll in guild.list_rolls()}
    sheets_by_name = {
        name: json.loads(sheet) for name, sheet in guild.execute_sql("SELECT name, sheet FROM characters")
    }
    answered_commands = [
        (command, options, reply) for command, options, reply in sent_commands if list_responses(reply)
    ]
    for command, options, reply in answered_commands:
        if command == "roll":
            assert str(get_first_face(rolls_by_interaction[int(reply.payload["id"])])) in reply.text.replace(",", "")
        elif command == "sheet create":
            assert options["name"] in sheets_by_name
        else:
            assert sheets_by_name[options["character"]]["scores"]["str"] == 15
    assert 500 < len(answered_commands) < len(sent_commands), "some commands should have been cut off"
    assert guild.execute_sql("PRAGMA integrity_check") == [("ok",)]
    status, output = await guild.verify_roll_log(tmp_path)
    assert (status, f"Verified {len(rolls_by_interaction)} rolls" in output) == (0, True), output
