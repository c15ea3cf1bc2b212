"""Test `/roll` and `/odds`, in a server and in a DM."""

import re

import pytest
import simcord

from bot.cogs import odds


async def test_dice_are_shown_in_the_order_rolled(newcomer):
    faces = [20, 1, 19, 2, 18, 3, 17, 4, 16, 5]
    assert (await newcomer("roll", "10d20", faces=faces)).assert_contains("Newcomer", str(faces), "105")


async def test_a_long_roll_is_one_message_with_every_total(server):
    member = server.add_member("*" * 32)
    result = await member("roll", "20x500d100", faces=[face for face in range(81, 101) for _ in range(500)])
    assert len(result.messages) == 1
    assert {str(500 * face) for face in range(81, 101)} <= set(re.findall(r"\d+", result.text.replace(",", "")))
    assert "1, 1] = 491" in await member("roll", "491d1")


async def test_a_modifier_comes_from_the_sheet(brynn, newcomer):
    assert (await brynn("roll", "1d8+str # smash", faces=[5])).assert_contains("Brynn", "smash", "= 7")
    assert "STR" in (await newcomer("roll", "1d8+str")).error_text


async def test_a_gms_loose_dice_do_not_name_their_npc(gm):
    await gm("sheet create", "Lich", stats="str 9", npc=True)
    assert "Lich" not in await gm("roll", "1d6")


async def test_notation_that_differs_between_rollers_is_refused_with_the_choices(newcomer):
    assert ">=" in (await newcomer("roll", "3d6>10")).error_text
    assert "10,000" in (await newcomer("roll", "10001d6")).error_text
    assert "500" in (await newcomer("roll", "1+" * 2999 + "1")).error_text


async def test_a_dm_has_dice_odds_and_checks_with_a_score(brynn):
    dm_member = brynn.in_dm
    assert "= 9" in await dm_member("roll", "2d1+7")
    assert "74%" in await dm_member("check", "str 2 score 17")
    assert "74%" in await dm_member("odds", "str 2 score 17")
    assert "score 14" in (await dm_member("check", "str")).error_text
    assert "secret" in (await dm_member("roll", "1d6", show="blind")).error_text
    assert await dm_member.get_autocomplete_choices("check", "stat", "li") == []
    assert await dm_member.get_autocomplete_choices("check", "character") == []
    assert set(brynn.actor.user.available_commands()) == {"roll", "odds", "check", "help", "forget"}


async def test_odds_of_dice(brynn):
    result = await brynn("odds", "4d6kh3")
    assert result.assert_contains("3 to 18", "12.2") and result.has_chart and result.files[0][1].startswith(b"\x89PNG")
    assert "42%" in await brynn("odds", "2d6+1>=9")
    assert "33%" in await brynn("odds", "2in6")
    assert "3 to 10" in await brynn("odds", "1d8+str")


async def test_odds_of_a_check_and_its_neighbours(brynn):
    assert (await brynn("odds", "str 2")).assert_contains("Brynn", "74%", "DC 3", "26%")
    assert "no rolls" in (await brynn("log recent")).error_text


async def test_odds_of_a_contest(newcomer):
    assert "99.6%" in await newcomer("odds", "str score 18", versus="10")
    assert "66%" in await newcomer("odds", "str score 18 vs dex 10", rule="d20")


async def test_odds_under_every_rule(gm, brynn):
    assert (await brynn("odds", "str 2", rule="all")).assert_contains("ladder 74%", "break21 75%", "under 75%")
    assert (await brynn("odds", "str dc 5 rule all")).assert_contains("d20 40%")
    assert (await gm("odds", "str score 18", versus="10", rule="all")).assert_contains("ladder 99.6%", "d20 66%")
    await gm("settings", "break21")
    assert "ladder 74%" in await brynn("odds", "str target 23", rule="all")


async def test_odds_that_make_no_sense_are_refused(brynn):
    for input_text, options, expected_error in [
        ("3d6", {"versus": "14"}, "1d20-1d12"),
        ("listen", {"rule": "all"}, "own dice"),
        ("str vs dex", {}, "score"),
        ("str 2 vs 14", {}, "difficulty"),
        ("str blind", {}, "show"),
        ("10000d1000000", {}, "odds"),
    ]:
        assert expected_error in (await brynn("odds", input_text, **options)).error_text


async def test_an_npcs_odds_are_private(gm):
    await gm("sheet create", "Lich", stats="str 18", npc=True)
    assert (await gm("odds", "str")).is_ephemeral and (await gm("odds", "1d6+str")).is_ephemeral
    assert not (await gm("odds", "1d6")).is_ephemeral


@pytest.mark.real_worker
async def test_heavy_odds_come_from_another_process_and_are_answered_in_the_open(newcomer, monkeypatch):
    monkeypatch.setattr("bot.services.odds._MAX_INLINE_MICROSECONDS", 0)
    result = await newcomer("odds", "100d100")
    assert not result.is_ephemeral and result.has_chart and "100 to 10,000" in result


async def test_charts_are_rationed_for_each_member_and_rolls_are_not(server, brynn, wat, monkeypatch):
    monkeypatch.setattr(odds, "MAX_CHARTS_PER_MINUTE", 1)
    await server.restart()
    assert (await brynn("odds", "1d2")).has_chart
    assert "Try again in" in (await brynn("odds", "1d2")).error_text
    assert (await wat("odds", "1d2")).has_chart
    assert not (await brynn("roll", "1d2")).is_ephemeral


async def test_a_user_install_keeps_nothing_in_a_server_that_lacks_the_bot(gm, brynn, monkeypatch):
    original_base_payload = simcord.interactions.base_payload

    def build_user_install_payload(*args, **kwargs):
        record, payload = original_base_payload(*args, **kwargs)
        return record, payload | {"authorizing_integration_owners": {"1": str(brynn.actor.id)}}

    with monkeypatch.context() as patch:
        patch.setattr(simcord.interactions, "base_payload", build_user_install_payload)
        assert "74%" in await brynn("check", "str 2 score 17")
        assert "give the score" in (await brynn("check", "str")).error_text
    assert "no rolls" in await gm("log recent")


async def test_a_reply_that_discord_forbids_names_the_permission_and_keeps_the_result(server, brynn, caplog):
    server.env.inject_error("POST", "/interactions/*/callback", status=403, code=50013)
    [message] = (await brynn("check", "str 2", faces=[5, 5, 4])).messages
    assert message.ephemeral and "Send Messages" in message.content and "Success by 1" in message.content
    assert "50013" in caplog.text
    caplog.clear()
