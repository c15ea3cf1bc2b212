"""Test parties and settings in channels, threads and forum posts, and the isolation of servers."""

import pytest


async def test_one_player_has_the_right_character_in_each_game(server, brynn):
    brynn_in_other_channel = brynn.with_channel(server.create_channel("tuesday"))
    await brynn_in_other_channel("sheet create", "Olga", stats="str 9")
    assert "Brynn" in await brynn("check", "str")
    assert "Olga" in await brynn_in_other_channel("check", "str")
    assert "Olga" not in await brynn("party show")


async def test_a_pin_holds_in_its_channel_and_its_threads(server, brynn):
    await brynn("sheet create", "Dobbs", stats="str 9")
    await brynn("sheet use", "Brynn", here=True)
    brynn_in_other_channel = brynn.with_channel(server.create_channel())
    brynn_in_thread = brynn.with_channel(server.create_thread())
    await brynn_in_other_channel("sheet use", "Dobbs")
    assert "Brynn" in await brynn("check", "str") and "Brynn" in await brynn_in_thread("check", "str")
    await brynn_in_thread("sheet use", "Dobbs")
    assert "Dobbs" in await brynn_in_thread("check", "str") and "Brynn" in await brynn("check", "str")


async def test_only_an_open_roll_joins_a_party(server, brynn):
    brynn_in_other_channel = brynn.with_channel(server.create_channel())
    for visibility in ("secret", "blind"):
        await brynn_in_other_channel("check", "str", show=visibility)
    assert "Nobody" in (await brynn_in_other_channel("party show")).error_text
    await brynn_in_other_channel("check", "str")
    assert "Brynn" in await brynn_in_other_channel("party show")


async def test_leaving_the_party_keeps_the_sheet(gm, brynn, wat):
    assert "has left" in await brynn("party remove", "Brynn")
    assert "not in this channel's party" in (await brynn("party remove", "Brynn")).error_text
    assert "Brynn" not in await gm("call", "str")
    assert "STR 17" in await brynn("sheet show")
    assert "No character" in (await wat("sheet show", "Brynn")).error_text


async def test_a_thread_changes_its_party_without_touching_the_parents(server, gm, brynn, wat):
    gm_in_thread = gm.with_channel(server.create_thread())
    await gm_in_thread("party remove", "Wat")
    call = await gm_in_thread("call", "str")
    assert "Brynn" in call and "Wat" not in call
    await brynn.click_button(call, "Roll", faces=[6, 6, 6])
    assert "Success by 5" in call
    assert (await gm("party show")).assert_contains("Brynn", "Wat")


@pytest.mark.parametrize("channel_type", ["text", "forum"])
async def test_threads_and_forum_posts_inherit_settings_until_they_have_their_own(server, gm, brynn, channel_type):
    parent = getattr(server.guild, f"create_{channel_type}_channel")("campaign")
    first_thread, second_thread = server.create_thread(parent), server.create_thread(parent)
    await gm.with_channel(first_thread)("settings", "break21", scope="parent")
    assert "Break 21" in await brynn.with_channel(second_thread)("check", "str")
    await gm.with_channel(first_thread)("settings", "percent", scope="channel")
    assert "d100" in await brynn.with_channel(first_thread)("check", "str")
    assert "Break 21" in await brynn.with_channel(second_thread)("check", "str")
    assert "3d6" in await brynn("check", "str")


async def test_a_channel_overrides_only_what_it_sets_until_reset(gm, brynn):
    await gm("settings", "in6", scope="channel")
    await gm("settings", "d20", in6_base=1)
    assert "Success by 1" in await brynn("check", "str", faces=[2])
    assert "this channel" in (await brynn("settings")).ephemeral_text
    await gm("settings", scope="channel", reset=True)
    assert "d20" in await brynn("check", "str")


async def test_help_gives_the_tables_rule(gm, brynn):
    await gm("settings", "break21")
    player_help = await brynn("help")
    assert (
        player_help.is_ephemeral
        and player_help.assert_contains("Break 21", "/check str dc:2")
        and "/settings" not in player_help
    )
    assert "/sheet create" in await gm("help")
    assert "/sheet" not in await brynn.in_dm("help")


async def test_nothing_crosses_servers(server, gm, brynn):
    await gm("settings", "break21")
    await gm("table add", "Loot", entries="copper; gold")
    await brynn("check", "str")
    await gm("sheet create", "Gone")
    await gm("sheet delete", "Gone")
    other_server = server.create_other_server()
    for other_server_member in (other_server.add_admin(gm), other_server.add_member(brynn)):
        for command, *args in [
            ("sheet show", "Brynn"),
            ("sheet show", "Brynn #1"),
            ("sheet list",),
            ("sheet restore",),
            ("check", "str"),
            ("party show",),
            ("table roll", "Loot"),
            ("log recent",),
            ("log export",),
        ]:
            assert "STR" not in (await other_server_member(command, *args)).error_text
        assert await other_server_member.get_autocomplete_choices("sheet show", "character") == []
        assert "Loot" not in await other_server_member.get_autocomplete_choices("table roll", "name")
        assert "Break 21" not in await other_server_member("settings")
    assert (await other_server_member("log seed")).text != (await gm("log seed")).text
