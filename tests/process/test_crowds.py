"""Test group checks with concurrent clicks, and with more results than fit in a message."""

import asyncio
import itertools
import random

import pytest

from engine.packs.schema.values import MAX_NAME_LENGTH
from tests.process.harness import STATS, contains_check_result, list_responses

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_twenty_five_players_click_twice_at_once(guild):
    discord, rng = guild.discord, random.Random(25)
    players = [guild.make_player(number) for number in range(1, 26)]
    for player in players[2:]:
        await guild.run_command(player, "sheet create", name=f"Hero {player.id}", stats=STATS)
    call_card = await guild.run_command(guild.gm, "call", stat="str", dc="1", needs="half")
    # unless the bot serializes edits, the first completes last
    delays = itertools.chain([0.7], itertools.cycle([0.2, 0, 0.05]))
    discord.edit_delay = lambda: next(delays)

    clicks = []
    for player in rng.sample(players * 2, 50):
        clicks.append(await discord.click_button(call_card, "Roll", actor=player, wait=False))
        if rng.random() < 0.3:
            await discord.redeliver_interaction(rng.choice(clicks))
        if rng.random() < 0.2:
            await asyncio.sleep(0.03)  # in batches, so that some clicks arrive while an edit is in flight
    # A duplicate click gets its error only after its redraw, so these responses are the last events.
    await discord.wait_until(
        lambda: all(click.callback_type for click in clicks) and sum(map(bool, map(list_responses, clicks))) == 25
    )

    rolls = guild.list_rolls()
    assert sorted(roll.player for roll in rolls) == [player.id for player in players]
    assert all(contains_check_result(call_card.text, roll) for roll in rolls)
    assert "Waiting" not in call_card.text
    for response in (message for click in clicks for message in list_responses(click)):
        assert response.ephemeral
        assert "already rolled" in response.text


async def test_a_slow_edit_cannot_overwrite_a_later_one(guild):
    discord, delays = guild.discord, [0.4]
    call_card = await guild.run_command(guild.gm, "call", stat="str")
    discord.edit_delay = lambda: delays.pop() if delays else 0

    slow = await discord.click_button(call_card, "Roll", actor=guild.ann, wait=False)
    await discord.wait_until(lambda: not delays)
    await discord.click_button(call_card, "Roll", actor=guild.bob, wait=False)
    await discord.wait_until(lambda: slow.callback_type and "Waiting" not in call_card.text)

    assert [contains_check_result(call_card.text, roll) for roll in guild.list_rolls()] == [True, True]


@pytest.mark.parametrize("visibility", ["public", "blind"])
async def test_every_result_of_a_hundred_can_be_read(guild, visibility):
    for number in range(98):
        name = f"Retainer {number:02} ".ljust(
            MAX_NAME_LENGTH, "𝔚"
        )  # each of these counts twice towards Discord's limits
        await guild.run_command(guild.make_player(3 + number % 4), "sheet create", name=name, stats=STATS)
    call_card = await guild.run_command(guild.gm, "call", stat="str", dc="2", needs="half", show=visibility)
    await guild.click_button(guild.gm, call_card, "Roll the rest")
    rolls = guild.list_rolls()
    assert len(rolls) == 100

    viewer, button = (guild.ann, "All results") if visibility == "public" else (guild.gm, "Peek")
    pages = await guild.discord.click_button(call_card, button, actor=viewer)
    await guild.discord.wait_until(
        lambda: (
            contains_check_result(pages.text, rolls[-1])
            and all(contains_check_result(pages.text, roll) for roll in rolls)
        )
    )
    assert all(page.ephemeral for page in list_responses(pages))


async def test_only_the_members_named_are_pinged(guild):
    call_card = await guild.run_command(guild.gm, "call", stat="str # @everyone", who=f"<@{guild.bob.id}>")
    assert call_card.allowed_mentions["parse"] == []
    assert [int(user_id) for user_id in call_card.allowed_mentions["users"]] == [guild.bob.id]


async def test_a_sheet_edit_changes_no_past_result(guild):
    blind = await guild.run_command(guild.ann, "check", stat="str", dc="2", show="blind")
    call_card = await guild.run_command(guild.gm, "call", stat="str", dc="2")
    await guild.click_button(guild.gm, call_card, "Roll the rest")

    async def capture_past_results():
        await guild.click_for_response(guild.ann, call_card, "Roll")  # redraws the card
        views = (
            await guild.click_for_response(guild.gm, blind, "Peek"),
            await guild.run_command(guild.gm, "log recent"),
            call_card,
        )
        return [view.text for view in views], guild.list_rolls()

    before = await capture_past_results()
    await guild.run_command(guild.ann, "sheet set", stats="str 3, name: Renamed")
    await guild.run_command(guild.gm, "settings", rule="break21")
    await guild.run_command(guild.bob, "sheet delete", character="Osric")
    assert "Renamed" in (await guild.run_command(guild.ann, "sheet show")).text
    assert await capture_past_results() == before


async def test_changes_at_once_all_land_and_a_double_click_applies_once(guild):
    discord, ann, gm = guild.discord, guild.ann, guild.gm
    card = await guild.run_command(ann, "sheet create", name="Aldo", stats="fighter 1, str 10")
    await asyncio.gather(*(discord.click_button(card, "Starting kit", actor=ann) for _ in range(2)))
    await asyncio.gather(
        *(discord.send_command("gear", change="+1 ruby", character="Aldo", actor=actor) for actor in (ann, gm) * 5)
    )
    preview = await guild.run_command(gm, "xp", amount="2000 Aldo")
    clicks = await asyncio.gather(*(discord.click_button(preview, "Award", actor=gm) for _ in range(2)))
    await discord.wait_until(lambda: all(map(list_responses, clicks)))
    (award_message,) = [message for click in clicks for message in click.followups if not message.ephemeral]
    clicks = await asyncio.gather(*(discord.click_button(award_message, "Level up", actor=ann) for _ in range(2)))
    await discord.wait_until(lambda: any(message.ephemeral for click in clicks for message in list_responses(click)))
    sheet = (await guild.run_command(ann, "sheet show")).text.replace("\N{NO-BREAK SPACE}", " ")
    assert all(expected in sheet for expected in ("Fighter 2", "XP 2,000 of", "ruby ×10", "Torch ×6"))
