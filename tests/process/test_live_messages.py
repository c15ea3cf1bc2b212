"""Test select menus, and redraws of a call that are not triggered by a click on it."""

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def open_tracked_call(guild):
    """Open a call, wait until the bot has stored it as a live message, and return its card."""
    call = await guild.run_command(guild.gm, "call", stat="str", needs="any")
    await guild.discord.wait_until(lambda: guild.execute_sql("SELECT 1 FROM live_messages WHERE server = :server"))
    assert "Osric" in call.text
    return call


async def test_a_menu_is_routed(guild):
    await guild.run_command(guild.ann, "sheet create", name="Dobbs", stats="str 9")
    sheet_list = await guild.run_command(guild.ann, "sheet list")
    assert (
        "Brynn"
        in (await guild.collect_response(await guild.discord.select_option(sheet_list, "Brynn", actor=guild.ann))).text
    )
    assert "STR 17" in (await guild.run_command(guild.ann, "check", stat="str")).text


async def test_a_typed_command_redraws_a_call(guild):
    call = await open_tracked_call(guild)
    await guild.run_command(guild.gm, "party remove", character="Osric")
    await guild.discord.wait_until(lambda: "Osric" not in call.text)
    assert "Waiting for Brynn" in call.text and "Roll" in call.button_labels


async def test_a_call_that_cannot_be_edited_is_posted_again(guild):
    await open_tracked_call(guild)
    guild.discord.inject_fault("PATCH */channels/*", 403, code=50001)  # as in a server without the bot user
    reply = await guild.discord.send_command("party remove", character="Osric", actor=guild.gm)
    await guild.discord.wait_until(lambda: reply.followups)
    await guild.click_button(guild.ann, reply.followups[0], "Roll")
    assert "The group" in reply.followups[0].text
