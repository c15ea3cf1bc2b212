"""Test commands in a DM, and in a server where only the user has installed the app."""

import pytest

from tests.support.fake_discord import MANAGE_GUILD, MEMBER_PERMISSIONS, DiscordActor

pytestmark = pytest.mark.asyncio(loop_scope="module")

USER_INSTALL_GUILD_ID = 4242
parametrize_contexts = pytest.mark.parametrize(
    "member",
    [
        DiscordActor(guild=None),
        DiscordActor(guild=USER_INSTALL_GUILD_ID, permissions=MEMBER_PERMISSIONS | MANAGE_GUILD, user_install=True),
    ],
    ids=["dm", "user-install"],
)


@parametrize_contexts
async def test_dice_work_and_nothing_is_stored(guild, member):
    assert "3d6" in (await guild.run_command(member, "roll", dice="3d6")).text
    assert "74%" in (await guild.run_command(member, "check", stat="str", dc="2", score=17)).text
    assert (await guild.run_command(member, "odds", of="4d6kh3")).files
    assert (await guild.run_command(member, "roll", dice="3d6", show="secret")).ephemeral
    assert guild.execute_sql("SELECT * FROM rolls WHERE player = :id", id=member.id) == []
    assert guild.execute_sql("SELECT * FROM servers WHERE id = :id", id=USER_INSTALL_GUILD_ID) == []


@parametrize_contexts
async def test_what_needs_a_server_says_so(guild, member):
    no_sheet = await guild.run_command(member, "check", stat="str")
    blind = await guild.run_command(member, "roll", dice="3d6", show="blind")
    assert (no_sheet.ephemeral, blind.ephemeral) == (True, True)
    assert "score" in no_sheet.text
    assert "needs a server" in blind.text


async def test_a_dm_does_not_reach_a_sheet(guild):
    response = await guild.run_command(DiscordActor(guild.ann.id, guild=None), "check", stat="str")
    assert response.ephemeral
    assert "Brynn" not in response.text


async def test_only_these_commands_are_offered_there(shared_guild):
    commands = shared_guild.discord.registered_commands[None]
    in_dms = {command["name"] for command in commands if 1 in command["contexts"]}
    installable = {command["name"] for command in commands if 1 in command["integration_types"]}
    assert in_dms == installable == {"roll", "odds", "check", "help", "forget"}
