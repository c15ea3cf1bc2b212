"""Test `/log` and `/forget`."""

import json
import re
from hashlib import sha256

import pytest

from bot.cogs import roll_log
from bot.discord_io import jobs
from bot.storage.queries.drafts import MAX_DRAFTS_PER_MEMBER
from engine.roll_log.export_parser import parse_export
from engine.roll_log.verification import verify_export, verify_parts


def list_exported_rolls(export):
    """Return the rolls in all the files attached to the response `export`."""
    return [roll for _, data in export.files for roll in json.loads(data)["rolls"]]


async def make_every_roll_kind(gm, brynn, wat):
    """Make a public roll of each kind, and one group check."""
    await brynn("check", "str 2 # my door")
    await brynn("roll", "4d6kh3+str # my dice")
    await brynn("attack", "9")
    await brynn("hp", "-1d4")
    await brynn("table roll", "reaction")
    await brynn.click_button(await wat("contest", "str", opponent=brynn), "Roll")
    await gm.click_button(await gm("call", "dex"), "Roll the rest")


async def test_recent_is_private_and_shows_players_only_this_channels_open_rolls(server, gm, brynn):
    await brynn("check", "str # first")
    await brynn("check", "str # second")
    await brynn("check", "str blind # unseen")
    await brynn.with_channel(server.create_channel())("check", "str # away")
    recent = await brynn("log recent")
    assert recent.is_ephemeral and re.findall("first|second|unseen|away", recent.text) == ["second", "first"]
    assert "unseen" in (await gm("log recent")).ephemeral_text


async def test_luck_sets_expected_beside_observed(brynn, wat):
    assert "Roll some" in (await brynn("log luck")).error_text
    await brynn("roll", "40d6", faces=[1, 2, 3, 4, 5, 6] * 6 + [3, 4, 3, 5])
    luck = await brynn("log luck")
    assert luck.assert_contains("Brynn", "141", "140 expected", "ordinary") and luck.has_chart and not luck.is_ephemeral
    await wat("roll", "20d20", faces=[1] * 20)
    assert "very unusual" in await wat("log luck", 20)


async def test_luck_counts_each_side_of_a_contest_and_no_hidden_dice(gm, brynn, wat):
    await wat.click_button(await brynn("contest", "str", opponent=wat), "Roll", faces=[6, 6, 5, 1, 1, 2])
    await brynn("roll", "1d100", show="blind")
    luck = await gm("log luck")
    assert luck.assert_contains("came to 17", "came to 4") and "d100" not in luck


async def test_a_revealed_seed_matches_its_fingerprint_and_proves_the_open_rolls(gm, brynn, wat):
    [published_fingerprint] = re.findall("[0-9a-f]{64}", (await wat("log seed")).text)
    await make_every_roll_kind(gm, brynn, wat)
    await brynn("check", "str blind")
    seed, _, next_fingerprint = re.findall("[0-9a-f]{64}", (await gm("log reveal")).text)
    assert sha256(bytes.fromhex(seed)).hexdigest() == published_fingerprint
    assert next_fingerprint in await wat("log seed")
    await brynn("check", "str")
    player_export, gm_export = await wat("log export"), await gm("log export", hidden=True)
    assert player_export.is_ephemeral and verify_export(player_export.files[0][1])[:3] == (8, 1, 0)
    assert "1 hidden roll" in gm_export.ephemeral_text and verify_export(gm_export.files[0][1])[:3] == (8, 1, 1)


async def test_a_players_export_has_only_this_channel(server, gm, brynn):
    await brynn("check", "str")
    await brynn.with_channel(server.create_channel())("check", "str")
    assert [len(list_exported_rolls(await member("log export", hidden=member is gm))) for member in (brynn, gm)] == [
        1,
        2,
    ]


async def test_an_export_is_narrowed_by_date(brynn):
    await brynn("check", "str")
    [roll] = list_exported_rolls(await brynn("log export", "2000-01-01"))
    day = roll["time"][:10]
    assert list_exported_rolls(await brynn("log export", day, until=day)) == [roll]
    assert "those days" in (await brynn("log export", until="2000-01-01")).error_text
    assert "2027-01-31" in (await brynn("log export", "1/2/2027")).error_text


@pytest.mark.real_worker
async def test_any_log_is_exported_whole_in_parts(server, gm, brynn, monkeypatch):
    for _ in range(6):
        await brynn("roll", "100d6")
        await gm("roll", "100d6 secret")
    await gm("log reveal")
    monkeypatch.setattr(roll_log, "MAX_FILE_BYTES", 2500)
    for member, expected_counts in ((gm, (6, 0, 6)), (brynn, (6, 0, 0))):
        parts = [await member("log export", hidden=member is gm)]
        while parts[-1].messages[-1].components:
            parts.append(await member.click_button(parts[-1], "Next part"))
        assert len(parts) > 1 and all(part.is_ephemeral for part in parts) and "the last" in parts[-1]
        assert verify_parts(parse_export(part.files[-1][1]) for part in parts)[:3] == expected_counts


async def test_a_former_gm_cannot_carry_on_with_an_export(server, gm, monkeypatch):
    referee = server.add_member("Referee", role := server.guild.create_role("Referee"))
    await gm("settings", gm_role=role)
    for _ in range(2):
        await gm("roll", "1d6 secret")
    monkeypatch.setattr(roll_log, "MAX_FILE_BYTES", 1)
    first_part = await referee("log export", hidden=True)
    await gm("settings", no_gm_role=True)
    assert "Only a GM" in (await referee.click_button(first_part, "Next part")).error_text


async def test_large_rolls_are_limited_for_each_member_and_others_are_not(server, brynn, wat, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_LARGE_ROLLS_PER_HOUR", 1)
    await server.restart()
    assert not (await brynn("roll", "10000d1000000")).is_ephemeral
    for command, input_text in [("roll", "50x1+1+1+1+1+1+d6"), ("attack", "9 400d6"), ("hp", "-400d1")]:
        assert "an hour" in (await brynn(command, input_text)).error_text
    assert not (await brynn("roll", "50x3d6")).is_ephemeral
    assert not (await wat("roll", "10000d6")).is_ephemeral
    assert (await wat("log recent")).assert_contains("10000d1000000", "10000d6")
    assert "10000d1000000" in await wat("log luck")


async def test_only_a_members_newest_drafts_are_kept(brynn, wat):
    other_member_modal, oldest_modal, second_oldest_modal, *_ = (
        await wat("sheet edit"),
        *[await brynn("sheet edit") for _ in range(MAX_DRAFTS_PER_MEMBER + 1)],
    )
    assert "too old" in (await brynn.submit_modal(oldest_modal, "str 3")).error_text
    assert "Saved" in await brynn.submit_modal(second_oldest_modal, "str 3")
    assert "Saved" in await wat.submit_modal(other_member_modal, "str 3")


async def test_luck_knows_fudge_dice_from_d3s(brynn):
    await brynn("roll", "4dF+2d3", faces=[1, 1, 1, 2, 3, 3])
    await brynn("check", "str rule fudge", faces=[1, 1, 2, 2])
    assert (await brynn("log luck")).assert_contains("8dF came to -5, 0 expected", "Everyone's dF")


async def test_forget_lists_first_and_can_be_declined(brynn):
    await brynn("check", "str")
    prompt = await brynn("forget")
    assert prompt.is_ephemeral and prompt.assert_contains("1 character", "Brynn", "1 roll")
    assert "Nothing was deleted" in await brynn.click_button(prompt, "Keep it")
    assert "Brynn" in await brynn("sheet show")


async def test_forget_leaves_no_trace_and_a_log_that_verifies(gm, brynn, wat):
    await make_every_roll_kind(gm, brynn, wat)
    await brynn("check", "str secret")
    call = await gm("call", "str")
    await brynn.click_button(call, "Roll")
    assert "deleted" in await brynn.click_button(await brynn("forget"), "Delete my data")
    assert (await brynn("forget")).assert_contains("0 characters", "0 rolls")
    await wat.click_button(call, "Roll")
    assert "Brynn" not in call
    await gm("log reveal")
    [(_, data)] = (await gm("log export", hidden=True)).files
    assert verify_export(data)[:3] == (10, 0, 0)
    assert not re.search(f"Brynn|my d|{brynn.actor.id}", data.decode())


async def test_forget_covers_one_server_or_from_a_dm_all(server, brynn):
    other_server_member = server.create_other_server().add_member(brynn)
    await other_server_member("sheet create", "Olga")
    await brynn.click_button(await brynn("forget"), "Delete my data")
    prompt = await brynn.in_dm("forget")
    assert "Olga" in prompt and "Brynn" not in prompt
    await brynn.in_dm.click_button(prompt, "Delete my data")
    assert "no character" in (await other_server_member("sheet show")).error_text
