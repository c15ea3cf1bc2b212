"""Test actions with several steps: mixed rolls in one click, rolls at a deadline, and redraws by a timer."""

import pytest

from bot.cogs.calls import create_call_message
from bot.services import character_lookup, rolls
from bot.services.actors import Actor
from bot.services.checks import calls
from bot.services.context import Caller
from bot.storage.location import Location
from bot.storage.queries import rolls as log
from engine.roll_log.roll_types import DiceRoll
from engine.roll_log.verification import verify_export

ACTION_ID = 7


@pytest.fixture
def caller(server, brynn):
    """Return the `Caller` of a new interaction by Brynn's player."""
    location = Location(server.guild.id, server.channel.id, server.channel.id)
    return Caller(server.env.backend.snowflake(), brynn.actor.id, "Brynn's player", location)


def make_round_job(step):
    """Return a job that makes a public, a blind and a public roll for `step`, and returns the logged rolls."""

    def roll_mixed_dice(ctx):
        actor = Actor.from_character(character_lookup.find_active_character(ctx))
        for visibility in ("public", "blind", "public"):
            rolls.roll_and_log(ctx, DiceRoll("1d1000000"), actor, visibility, action_id=ACTION_ID, step=step)
        return log.list_action_rolls(ctx.db, ctx.server, ACTION_ID, step)

    return roll_mixed_dice


async def test_a_click_and_its_deadline_mix_open_and_hidden_rolls_that_verify(server, gm, brynn, caller):
    jobs = server.env.bot.jobs
    click_rolls = await jobs.write(caller, make_round_job(1))
    deadline_rolls = await jobs.write(caller._replace(deadline=caller.time + 3600), make_round_job(2))
    assert [(roll.place, roll.serial) for roll in click_rolls + deadline_rolls] == [
        (0, 1),
        (0, None),
        (1, 2),
        (0, 3),
        (0, None),
        (1, 4),
    ]
    assert [roll.dice for roll in click_rolls] != [roll.dice for roll in deadline_rolls]
    await gm("log reveal")
    for member, hidden_count in ((gm, 2), (brynn, 0)):
        report = verify_export((await member("log export", hidden=member is gm)).files[0][1])
        assert (report.proven_count, report.hidden_count, report.sequence.deadline_serials) == (4, hidden_count, [3, 4])


async def test_only_an_event_that_was_handled_before_is_silent(server, caller):
    jobs = server.env.bot.jobs
    await jobs.write(caller, make_round_job(1))
    with pytest.raises(log.DuplicateInteractionError):
        await jobs.write(caller, make_round_job(1))
    assert len(await jobs.write(caller._replace(interaction=caller.interaction + 1), make_round_job(1))) == 6


@pytest.mark.parametrize("is_editable", [True, False])
async def test_a_timer_can_redraw_a_call(server, gm, brynn, caller, is_editable):
    call, bot = await gm("call", "str"), server.env.bot
    action_id = int(call.public_message.components[0]["components"][-1]["components"][0]["custom_id"].split(":")[1])
    await bot.jobs.write(caller, lambda ctx: calls.close_call(ctx, action_id))
    if not is_editable:
        server.env.inject_error("PATCH", "/channels/*/messages/*", status=403, code=50001)
    await create_call_message().redraw_message(bot, action_id)
    assert ("Closed" in call) == is_editable
    assert "Closed" in str(server.channel.history()[-1].components[0].children[0].content)
