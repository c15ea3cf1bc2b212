"""Test that the first release's database, and the buttons and modals that it posted, work in every later version."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

from tests.conftest import FIXTURES_DIRECTORY
from tests.process.harness import STATS, GuildDriver, contains_check_result, create_bot_process
from tests.support.fake_discord import GUILD_ID, FakeMessage, InteractionRecord
from tests.support.fake_discord.model import COMMAND
from tests.support.fake_discord.payloads import build_empty_message


def insert_legacy_message(guild, label, custom_id):
    """Add a message with one first-release button to the fake Discord, and return it."""
    button = {"type": 2, "style": 1, "label": label, "custom_id": custom_id}
    data = build_empty_message(guild.ann.channel_id, 0) | {"components": [{"type": 1, "components": [button]}]}
    message = guild.discord.messages[data["id"]] = FakeMessage(data, None)
    return message


def build_legacy_modal(member, custom_id):
    """Return an interaction of `member` that was answered with the first release's sheet modal."""
    text_input = {"type": 18, "label": "Sheet", "component": {"type": 4, "custom_id": "text"}}
    return InteractionRecord(
        {"type": COMMAND}, member, None, 0, modal={"custom_id": custom_id, "components": [text_input]}
    )


async def test_the_game_carries_on(first_release_url, tmp_path):
    with closing(sqlite3.connect(tmp_path / "v1.db")) as db:
        call_id, challenge_id, edit_draft_id, import_draft_id, blind_action_id = (
            row_id
            for query in ("id FROM calls", "id FROM drafts", "post FROM rolls WHERE show = 'blind'")
            for (row_id,) in db.execute(f"SELECT {query} ORDER BY 1")
        )

    async with create_bot_process(first_release_url, tmp_path) as discord:
        guild = GuildDriver(discord, first_release_url)
        ann, bob, gm = guild.ann, guild.bob, replace(guild.make_player(3), roles=(77,))
        status, output = await guild.verify_roll_log(tmp_path)
        assert (status, "Verified 14 rolls" in output, "2 hidden rolls" in output) == (0, True, True), output

        sheet = (await guild.run_command(ann, "sheet show")).text.lower()
        assert all(
            expected in sheet for expected in ("brynn", "fighter", "stealth", "poison", "87%", "bow", "owes the guild")
        )
        assert "Lich" in (await guild.run_command(gm, "sheet list")).text
        assert "crypt" in (await guild.run_command(ann, "table roll", name="Crypt")).text
        assert "Break 21" in (await guild.run_command(replace(ann, channel=GUILD_ID + 2), "check", stat="str")).text
        assert (
            "listen at the door"
            in (
                await guild.click_for_response(
                    gm, insert_legacy_message(guild, "Peek", f"peek:{blind_action_id}"), "Peek"
                )
            ).text
        )

        call_card = insert_legacy_message(guild, "Roll", f"call_roll:{call_id}")
        await guild.click_button(bob, call_card, "Roll")
        assert "cross the bridge" in call_card.text
        assert [contains_check_result(call_card.text, roll) for roll in guild.list_rolls() if roll.post == call_id] == [
            True,
            True,
        ]

        contest = insert_legacy_message(guild, "Roll", f"accept:{challenge_id}")
        await guild.click_button(bob, contest, "Roll")
        assert all(expected in contest.text for expected in ("Brynn", "Osric", "arm wrestling"))

        await guild.submit_modal(build_legacy_modal(bob, f"sheet_edited:{edit_draft_id}"), STATS.replace("17", "11"))
        assert "STR 11" in (await guild.run_command(bob, "check", stat="str")).text

        await guild.click_button(ann, insert_legacy_message(guild, "Save", f"import_save:{import_draft_id}"), "Save")
        assert "STR 12" in (await guild.run_command(ann, "check", stat="str", character="Wulf")).text
        assert "Þóra" in (await guild.run_command(bob, "sheet restore")).text


async def test_a_game_in_progress_carries_on_from_its_embeds(mid_game_url, tmp_path):
    async with create_bot_process(mid_game_url, tmp_path) as discord:
        guild, messages_by_name = GuildDriver(discord, mid_game_url), {}
        ann, bob, gm = guild.ann, guild.bob, guild.gm
        for name, data in json.loads((FIXTURES_DIRECTORY / "messages-v1.json").read_text(encoding="utf-8")).items():
            messages_by_name[name] = FakeMessage(build_empty_message(ann.channel_id, 0) | data, gm.id)
            discord.messages[messages_by_name[name].data["id"]] = messages_by_name[name]
        blind, call, challenge, secret = messages_by_name.values()
        assert len(guild.list_rolls()) == 7

        assert "torch 2-in-6" in (await guild.run_command(ann, "check", stat="torch")).text
        await guild.click_button(bob, call, "Roll")
        assert all(expected in call.text for expected in ("cross the bridge", "[4, 4, 6]", "Osric", "The group"))
        await guild.click_button(bob, challenge, "Roll")
        assert all(expected in challenge.text for expected in ("Brynn", "Osric", "arm wrestling", "3d6"))
        assert "Only a GM" in (await guild.click_for_response(bob, blind, "Peek")).text
        await guild.click_button(gm, blind, "Reveal")
        assert "listen at the door" in blind.text and "[3, 3, 2]" in blind.text
        assert "1d20 [3]" in (await guild.click_for_response(gm, secret, "Reveal")).text
        assert [message.data["embeds"] for message in messages_by_name.values()] == [[]] * 4

        recent = (await guild.run_command(bob, "log recent")).text
        assert "a pocket" in recent and "a lie" not in recent
        status, output = await guild.verify_roll_log(tmp_path)
        assert status == 0, output

        await guild.click_button(bob, await guild.run_command(bob, "forget"), "Delete my data")
        assert "Osric" not in (await guild.run_command(gm, "log recent")).text
