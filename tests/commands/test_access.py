"""Test the permissions of commands and components."""

import pytest
from discord import app_commands
from discord.ext import commands

from bot.cogs.common.access import OWNER
from bot.discord_io.handlers import write_handler
from bot.discord_io.permissions import AccessPolicy, limit_to_gm
from bot.services.context import Context
from bot.ui.actions import Action
from bot.ui.reply import render_error
from engine.errors import Refusal


def collect_handlers(server):
    """Return the callback of every command, button, menu and modal, keyed by command name or `Action`."""
    bot = server.env.bot
    handlers_by_name = {
        f"/{name}": command.callback for name, command in server.commands.items() if hasattr(command, "callback")
    }
    for action in Action:
        (handlers_by_name[action],) = bot.extra_events[f"on_action_{action}"]
    return handlers_by_name


async def test_every_command_button_and_menu_declares_an_access_policy(server):
    missing_policies = [
        name
        for name, handler in collect_handlers(server).items()
        if not isinstance(getattr(handler, "policy", 0), AccessPolicy)
    ]
    assert missing_policies == []


@pytest.mark.parametrize(("policy", "cause"), [(OWNER, "another player's"), (limit_to_gm("peek"), "Only a GM")])
async def test_a_declared_policy_stops_a_handler_that_checks_nothing(server, brynn, wat, policy, cause):
    calls = []

    class UncheckedCog(commands.Cog):
        @app_commands.command(name="unchecked", description="Checks nothing")
        @write_handler(policy, lambda _: render_error(Refusal(t"It ran.")))
        def run_unchecked(self, ctx: Context, character: str) -> None:
            calls.append(character)

    await server.env.bot.add_cog(UncheckedCog())
    await server.env.bot.tree.sync()

    assert cause in (await wat("unchecked", "Brynn")).error_text
    assert calls == []


async def test_a_player_is_refused_all_that_is_stated_to_be_for_a_gm(server, gm, brynn):
    call, blind_check = await gm("call", "str blind"), await brynn("check", "dex blind")
    delve = await gm("delve", "1")
    share_result = await gm.click_button(await gm("treasure", "5 gp"), "Share out")
    other_channel = server.create_channel()
    finished_fight = await gm.with_channel(other_channel)("fight", "goblin")
    await gm.with_channel(other_channel)("hp", "-9 goblin")
    finished_fight = await gm.with_channel(other_channel).click_button(finished_fight, "End")
    await gm("sheet create", "Guide", stats="str 9")  # a character who has not acted, so that the fight can be nudged
    damage_call, fight = await gm("call", "save breath damage 1"), await gm("fight", "ogre")
    await brynn("cast", "fire ball scroll")
    attempts = {
        "/fight": lambda: brynn("fight", "ogre"),
        Action.CALL_UNDO: lambda: brynn.click_button(damage_call, "Undo"),
        Action.FIGHT_FOES_ATTACK: lambda: brynn.click_button(fight, "Foes attack"),
        Action.FIGHT_BLAST: lambda: brynn.click_button(fight, "Foes save"),
        Action.FIGHT_NEXT: lambda: brynn.click_button(fight, "Next round"),
        Action.FIGHT_FOES: lambda: brynn.click_button(fight, "Foes"),
        Action.FIGHT_UNDO: lambda: brynn.click_button(fight, "Undo"),
        Action.FIGHT_END: lambda: brynn.click_button(fight, "End"),
        Action.FIGHT_NUDGE: lambda: brynn.click_button(fight, "Nudge"),
        Action.FIGHT_TREASURE: lambda: brynn.with_channel(other_channel).click_button(finished_fight, "Treasure"),
        "/delve": lambda: brynn("delve", "1"),
        "/treasure": lambda: brynn("treasure", "A"),
        Action.DELVE_TURN: lambda: brynn.click_button(delve, "Next turn"),
        Action.DELVE_REST: lambda: brynn.click_button(delve, "Rest"),
        Action.DELVE_PEEK: lambda: brynn.click_button(delve, "Peek"),
        Action.DELVE_UNDO: lambda: brynn.click_button(delve, "Undo"),
        Action.DELVE_END: lambda: brynn.click_button(delve, "End"),
        Action.SHARE_UNDO: lambda: brynn.click_button(share_result, "Undo"),
        "/call": lambda: brynn("call", "str"),
        "/xp": lambda: brynn("xp", "100"),
        "/game use": lambda: brynn("game use", "none"),
        "/game import": lambda: brynn("game import", ("pack.toml", b'name = "Mine"')),
        "/game export": lambda: brynn("game export"),
        "/log reveal": lambda: brynn("log reveal"),
        "/sheet give": lambda: brynn("sheet give", "Brynn", player=gm),
        "/table add": lambda: brynn("table add", "Mine"),
        "/table delete": lambda: brynn("table delete", "Loot"),
        Action.CALL_REST: lambda: brynn.click_button(call, "Roll the rest"),
        Action.CALL_NUDGE: lambda: brynn.click_button(call, "Nudge"),
        Action.CALL_CLOSE: lambda: brynn.click_button(call, "Close"),
        Action.CALL_REVEAL: lambda: brynn.click_button(call, "Reveal"),
        Action.REVEAL: lambda: brynn.click_button(blind_check, "Reveal"),
    }
    gm_only_handlers = {name for name, handler in collect_handlers(server).items() if handler.policy.is_gm_only}
    # These buttons are on ephemeral messages, so only a former GM can click them. A later test covers that.
    ephemeral_actions = Action.REVEAL_OWN, Action.AWARD, Action.PACK_SAVE, Action.FIGHT_FLEE, Action.FIGHT_ON
    assert gm_only_handlers == {*attempts, *ephemeral_actions, Action.SHARE_OUT, Action.DELVE_FIGHT}
    for attempt in attempts.values():
        assert "Only a GM" in (await attempt()).error_text


async def test_a_player_is_refused_every_gm_command(gm, brynn):
    await gm("table add", "Loot", entries="copper; gold", players=True)
    for command, first_option, options in [
        ("call", "str", {}),
        ("settings", "d20", {}),
        ("settings", None, {"reset": True}),
        ("settings", None, {"no_gm_role": True}),
        ("table add", "Mine", {"entries": "a; b"}),
        ("table add", "Mine", {}),
        ("table show", "Loot", {}),
        ("table delete", "Loot", {}),
        ("log reveal", None, {}),
        ("sheet give", "Brynn", {"player": gm}),
        ("sheet create", "Spy", {"npc": True}),
        ("sheet set", "npc", {}),
    ]:
        assert "Only a GM" in (await brynn(command, first_option, **options)).error_text
    assert "Only a GM" in (await brynn.submit_modal(await brynn("sheet import"), "Name: Spy\nSTR 9\nnpc")).error_text
    assert await brynn.get_autocomplete_choices("table delete", "name") == []
    assert "no rolls" in await gm("log recent")


async def test_a_player_is_refused_every_gm_button(gm, brynn):
    call = await gm("call", "str blind")
    original_text = call.text
    for button_label in ("Roll the rest", "Close", "Peek", "Reveal"):
        assert "Only a GM" in (await brynn.click_button(call, button_label)).error_text
    assert call.text == original_text


async def test_a_player_reads_the_partys_sheets_and_uses_only_their_own(gm, brynn, wat):
    commands = [("check", "str"), ("contest", "str vs 9"), ("attack", "5"), ("hp", "-1"), ("sheet set", "str 3")]
    for command, first_option in commands:
        assert "another player's" in (await wat(command, first_option, character="Brynn")).error_text
        assert await wat.get_autocomplete_choices(command, "character") == ["Wat"]
        assert "Brynn" in await gm(command, first_option, character="Brynn")
    for command in ("sheet edit", "sheet use", "sheet delete", "party remove"):
        assert "another player's" in (await wat(command, "Brynn")).error_text
        assert await wat.get_autocomplete_choices(command, "character") == ["Wat"]
    assert "STR 3" in await wat("sheet show", "Brynn")
    assert await wat.get_autocomplete_choices("sheet show", "character") == ["Wat", "Brynn"]


async def test_players_cannot_tell_that_an_npc_exists(gm, wat):
    assert (await gm("sheet create", "Lich", stats="str 9, necromancy 18, scythe 1d10", npc=True)).is_ephemeral
    assert (await gm("sheet create", "Imp", npc=True)).is_ephemeral
    for command in ("sheet show", "sheet export", "sheet edit", "sheet delete", "party remove"):
        assert "No character" in (await wat(command, "Lich")).error_text
        assert "Lich" not in (await wat(command, "Lic")).error_text
        assert await wat.get_autocomplete_choices(command, "character", "li") == []
    assert "necromancy" not in await wat.get_autocomplete_choices("check", "stat", character="Lich")
    assert "necromancy" not in await wat.get_autocomplete_choices("contest", "their_stat")
    assert await wat.get_autocomplete_choices("attack", "weapon", character="Lich") == []
    for listing in (await wat("party show"), await wat("sheet list"), await wat("log recent"), await gm("call", "str")):
        assert "Lich" not in listing and "Imp" not in listing
    assert b"Lich" not in (await wat("sheet export", format="csv")).files[0][1]
    assert "Imp" not in await gm("sheet create", "Guide", stats="str 9")


async def test_the_gm_role_makes_gms_who_cannot_change_it(server, gm):
    role = server.guild.create_role("Referee")
    referee = server.add_member("Referee", role)
    assert "Only a GM" in (await referee("call", "str")).error_text
    await gm("settings", gm_role=role)
    assert "Break 21" in await referee("settings", "break21")
    for change in ({"gm_role": role}, {"no_gm_role": True}):
        assert "Manage Server" in (await referee("settings", **change)).error_text


async def test_a_former_gm_keeps_no_npcs_forms_or_buttons(server, gm):
    role = server.guild.create_role("Referee")
    referee = server.add_member("Referee", role)
    await gm("settings", gm_role=role)
    await referee("sheet create", "Lich", stats="str 9", npc=True)
    call, modal_result = await referee("call", "str blind"), await referee("table add", "Loot")
    secret_roll = await referee("roll", "1d6", show="secret")
    await gm("sheet create", "Guide", stats="str 9")
    award_preview = await referee("xp", "100")
    pack_preview = await referee("game import", ("pack.toml", b'name = "Mine"'))
    await gm("settings", no_gm_role=True)
    assert "Only a GM" in (await referee.click_button(award_preview, "Award")).error_text
    assert "Only a GM" in (await referee.click_button(pack_preview, "Save")).error_text
    assert "no character" in (await referee("sheet show")).error_text
    assert "Only a GM" in (await referee.click_button(call, "Peek")).error_text
    assert "Only a GM" in (await referee.click_button(secret_roll, "Reveal")).error_text
    assert "Only a GM" in (await referee.submit_modal(modal_result, "copper\ngold")).error_text


async def test_the_gm_role_is_one_for_the_server_and_never_everyone(server, gm):
    role = server.guild.create_role("Referee")
    assert "@everyone" in (await gm("settings", "d20", gm_role=server.guild.default_role)).error_text
    assert "whole server" in (await gm("settings", gm_role=role, scope="channel")).error_text
    assert "not both" in (await gm("settings", gm_role=role, no_gm_role=True)).error_text
    assert "d20" not in (await gm("check", "str score 9"))
