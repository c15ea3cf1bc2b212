"""Test deadlines, nudges, checks that respond to a call, and recaps.

`tests/process/test_deadlines.py` tests the timer.
"""

import re

import pytest
from sqlalchemy import event, text

from bot.services.context import Caller
from bot.storage.queries import deadlines, servers
from tests.commands.fighting import start_fight


def get_mentioned_user_ids(result):
    """Return the ids of the users that `result` mentions."""
    return {int(user_id) for user_id in re.findall(r"<@(\d+)>", result.markdown)}


async def execute_sql(server, statement):
    """Execute the SQL `statement` on the bot's database."""
    await server.env.bot.database.write(lambda db: db.execute(text(statement)))


@pytest.mark.parametrize(
    ("input_text", "seconds"),
    [("dex 24h", 86400), ("dex 1 within 2 days # go", 172800), ("90m dex", 5400), ("dex, 1h30m needs half", 5400)],
)
async def test_a_call_shows_its_deadline(server, gm, brynn, input_text, seconds):
    call = await gm("call", input_text)
    deadline = int(re.search(r"Closes <t:(\d+):R>", call.markdown)[1])
    assert abs(deadline - call.public_message.message.created_at.timestamp() - seconds) < 5


async def test_a_bad_deadline_is_refused(gm, brynn):
    assert "30 days" in (await gm("call", "dex 31d")).error_text
    assert "1 minute" in (await gm("call", "dex 0h")).error_text
    assert "two deadlines" in (await gm("call", "2h dex 3h")).error_text
    assert "one number or two" in (await gm("call", "dex 1,5h")).error_text
    assert "would not count" in (await gm("call", "dex # the bridge 24h")).error_text


async def test_a_channel_has_ten_deadlines_and_no_other_call_crowds_them_out(gm, brynn):
    first_call = await gm("call", "wis 24h")
    for _ in range(9):
        await gm("call", "dex 24h")
    assert "Close one first" in (await gm("call", "dex 24h")).error_text
    for _ in range(20):
        await gm("call", "str")
    await brynn("check", "wis", faces=[6, 6, 6])
    assert "Success" in first_call
    assert "Closes" in await gm("call", "dex 24h")


async def test_the_caller_is_pinged_as_soon_as_everyone_has_rolled(gm, brynn, wat):
    call = await gm("call", "dex 24h")
    assert not get_mentioned_user_ids(await brynn.click_button(call, "Roll", faces=[6, 6, 6]))
    last_roll = await wat.click_button(call, "Roll", faces=[1, 1, 1])
    assert get_mentioned_user_ids(last_roll) == {gm.actor.id} and last_roll.assert_contains(
        "Everyone has rolled", "1 of 2 passed"
    )
    assert "Closed" in call and "Closes" not in call


async def test_nobody_is_pinged_without_a_deadline_or_by_their_own_click(gm, brynn):
    assert not get_mentioned_user_ids(await brynn.click_button(await gm("call", "dex"), "Roll"))
    assert not get_mentioned_user_ids(await gm.click_button(await gm("call", "dex 1h"), "Roll the rest"))


async def test_the_ping_for_a_hidden_call_gives_no_result(gm, brynn):
    last_roll = await brynn.click_button(await gm("call", "dex 2 blind needs all 24h"), "Roll")
    assert get_mentioned_user_ids(last_roll) == {gm.actor.id}
    assert not re.search("passed|succeeds|fails|DC", last_roll.text)


async def test_a_nudge_pings_only_those_missing_and_has_a_cooldown(server, gm, brynn, wat, ysolde):
    call = await gm("call", "dex # the bridge")
    await brynn.click_button(call, "Roll")
    nudge = await gm.click_button(call, "Nudge")
    assert get_mentioned_user_ids(nudge) == {wat.actor.id, ysolde.actor.id} and "the bridge" in nudge
    await server.restart()
    assert "again in 10 minutes" in (await gm.click_button(call, "Nudge")).error_text
    assert "Success" in (await wat.click_button(nudge, "Roll", faces=[6, 6, 6])).ephemeral_text
    assert "Waiting for Ysolde" in call
    await execute_sql(server, "UPDATE nudges SET time = time - 600")
    assert get_mentioned_user_ids(await gm.click_button(call, "Nudge")) == {ysolde.actor.id}


async def test_a_typed_check_answers_a_call_once(gm, brynn, wat):
    call = await gm("call", "dex 2 # the bridge")
    result = await brynn("check", "dexterity +1", faces=[6, 6, 6])
    assert not result.is_ephemeral and result.assert_contains("For the group check: DEX", "the bridge")
    assert call.assert_contains("Brynn · Success", "+1 bonus", "Waiting for Wat")
    assert "+1" not in call.text.splitlines()[0], "her bonus is not the call's"
    original_text = call.text
    assert "already rolled" in await brynn.click_button(call, "Roll")
    assert "group check" not in await brynn("check", "dex", faces=[1, 1, 1])
    assert call.text == original_text


@pytest.mark.parametrize("visibility", ["secret", "blind"])
@pytest.mark.parametrize("input_text", ["search", "secret doors", "search 3in6", "search 1in6"])
async def test_a_typed_answer_keeps_the_calls_secrecy(gm, brynn, wat, visibility, input_text):
    call = await gm("call", f"search 3in6 {visibility}")
    result = await brynn("check", input_text, faces=[2])
    assert result.is_ephemeral and ("d6 [2]" in result) == (visibility == "secret")
    assert ("the GM's numbers" in result) == ("in6" in input_text)
    assert "Rolled: Brynn" in call and "[2]" not in call
    assert "no rolls" in await wat("log recent") and "Brynn" not in await wat("recap")
    assert "d6 [2] against 3" in await gm.click_button(call, "Peek")


@pytest.mark.parametrize("input_text", ["str", "dex 1", "dex secret", "dex score 9", "dex 2 rule:d20"])
async def test_a_check_that_asks_something_else_is_a_roll_of_its_own(gm, brynn, input_text):
    call = await gm("call", "dex 2")
    assert "group check" not in await brynn("check", input_text)
    assert "Waiting for Brynn" in call


async def test_only_a_waiting_call_here_that_calls_on_them_is_answered(server, gm, brynn, wat):
    await gm("call", "dex", who="Wat")
    await gm.click_button(await gm("call", "str"), "Close")
    await gm("call", "con")
    assert "group check" not in await brynn("check", "dex")
    assert "group check" not in await brynn("check", "str")
    assert "group check" not in await brynn.with_channel(server.create_thread())("check", "con")
    await execute_sql(server, "UPDATE calls SET waits_until = waits_until - 7 * 86400")
    assert "group check" not in await brynn("check", "con")


async def test_a_check_costs_no_query_for_calls_unless_one_is_waiting(server, gm, brynn, monkeypatch):
    await brynn.click_button(await gm("call", "dex"), "Roll")
    statements, original_state = [], servers.load_server_state
    monkeypatch.setattr(servers, "load_server_state", lambda *args: statements.append("state") or original_state(*args))
    event.listen(server.env.bot.database.engine, "before_cursor_execute", lambda *args: statements.append(args[2]))
    await brynn("check", "dex")
    assert [statement for statement in statements if not statement.startswith(("BEGIN", "SET LOCAL"))] == ["state"]


async def test_who_takes_names_and_mentions(gm, brynn, wat, ysolde):
    await brynn("sheet create", "Hob fighter, retainer")
    call = await gm("call", "dex", who=f"hob and {wat.mention}")
    assert get_mentioned_user_ids(call) == {brynn.actor.id, wat.actor.id} and "Waiting for Hob, Wat" in call
    assert "only for" in (await ysolde.click_button(call, "Roll")).error_text
    await brynn.click_button(call, "Roll")
    assert "Hob ·" in call and "Brynn" not in call
    assert "Waiting for Brynn, Wat" in await gm("call", "str who: Wat Brynn # heave")


async def test_who_asks_about_a_name_it_does_not_know_and_posts_no_npc(gm, brynn, wat):
    await gm("sheet create", "Lich", stats="dex 9", npc=True)
    assert "not in this channel's party" in (await gm("call", "dex", who="Lich")).error_text
    error_result = await gm("call", "dex", who="Wat, Brinn")
    assert "Did you mean Brynn" in error_result.error_text
    assert "Waiting for Brynn, Wat" in await gm.click_button(error_result, error_result.button_labels[0])


async def test_a_recap_has_what_was_missed_and_what_waits(gm, brynn, wat):
    await wat("roll", "1d6 # before")
    await brynn("roll", "1d6 # her own")
    await wat("roll", "1d6 # after")
    await gm("roll", "1d6 # the GM's secret", show="secret")
    await gm("hp", "-2 Brynn")
    await gm.click_button(await gm("call", "str # the gate"), "Roll the rest")
    call = await gm("call", "dex 24h # the bridge")
    recap = await brynn("recap")
    assert recap.is_ephemeral and recap.assert_contains(
        "Waiting for you", "the bridge", "closes", "after", "the gate", "of 2 passed"
    )
    assert not any(word in recap for word in ("before", "her own", "secret"))
    await brynn.click_button(recap, "Roll")
    assert "Waiting for Wat" in call
    assert (await brynn("recap")).assert_contains("Nothing is waiting")


async def test_a_recap_takes_in_public_threads_only(server, gm, brynn, wat):
    public_thread, private_thread = server.create_thread(), server.create_thread(private=True)
    server.env.backend.add_thread_member(private_thread.id, wat.actor.id)
    await wat.with_channel(public_thread)("roll", "1d6 # in the open")
    await wat.with_channel(private_thread)("roll", "1d6 # behind a door")
    await wat.with_channel(server.create_channel())("roll", "1d6 # another game")
    call = await gm.with_channel(public_thread)("call", "dex")
    recap = await brynn("recap")
    assert (
        recap.assert_contains("in the open", f"<#{public_thread.id}>")
        and "door" not in recap
        and "another" not in recap
    )
    await brynn.click_button(recap, "Roll")
    assert "Waiting for Wat" in call
    assert "group check" not in (await brynn("log recent")).text and "DEX" in await brynn.with_channel(public_thread)(
        "log recent"
    )


async def test_a_save_against_damage_is_applied_whether_typed_or_left_to_the_deadline(server, gm, brynn, ysolde):
    call = await gm("call", "save breath damage 4 24h")
    await ysolde("roll", "1d6")
    await brynn("check", "save vs dragon breath", faces=[20])
    await execute_sql(server, "UPDATE calls SET deadline = deadline - 86400")
    assert get_mentioned_user_ids(await ysolde.click_button(call, "Roll", faces=[1])) == {gm.actor.id}
    assert "HP 11/13" in await brynn("sheet show") and "Ysolde · HP 3/7" in await ysolde("recap")


async def test_foes_take_no_deadline(gm, brynn):
    await gm("fight", "ogre")
    assert "a deadline" in (await gm("call", "save spells 24h", who="foes")).error_text
    assert "Ogre" in await gm("call", "save spells who: ogre")


async def test_a_call_waits_however_many_come_after_it(gm, brynn, wat):
    call = await gm("call", "dex 7d # the oldest")
    for _ in range(7):
        await gm.click_button(await gm("call", "str"), "Close")
        await gm("call", "con 2d", who="Wat")
    assert (await brynn("recap")).assert_contains("Waiting for you", "the oldest")
    assert "group check" in await brynn("check", "dex") and "Waiting for Wat" in call


@pytest.mark.parametrize(("input_text", "expected_bonus"), [("dex +2", "+4 bonus"), ("dex +3", "+5 bonus")])
async def test_a_typed_bonus_is_never_compared_with_a_hidden_calls(gm, brynn, input_text, expected_bonus):
    call = await gm("call", "dex +2 blind")
    assert "counted once" not in await brynn("check", input_text)
    assert expected_bonus in await gm.click_button(call, "Peek")


async def test_repeating_an_open_calls_bonus_counts_once_and_says_so(gm, brynn, wat):
    await gm("call", "dex +2")
    assert (await brynn("check", "dex +2")).assert_contains("+2 bonus", "counted once")
    assert "counted once" not in await wat("check", "dex +1")


@pytest.mark.parametrize("command", [("hp", "-99 Wat"), ("party remove", "Wat"), ("sheet delete", "Wat")])
async def test_a_call_ends_when_the_last_that_it_waits_for_drops_out(gm, brynn, wat, command):
    call = await gm("call", "dex 24h")
    await brynn.click_button(call, "Roll")
    later_call = await gm("call", "str 24h")
    result = await gm(*command)
    assert get_mentioned_user_ids(result) == {gm.actor.id} and "Nobody is left to roll" in result
    assert "Closed" in call and "Waiting" not in call
    assert "Waiting for Brynn" in later_call and "Brynn, Wat" not in later_call


async def test_a_recap_does_not_end_a_call_that_its_deadline_has_yet_to(server, gm, brynn, wat):
    await brynn.click_button(await gm("call", "dex 24h"), "Roll")
    await gm.with_channel(server.create_channel())("hp", "-99 Wat")
    assert "passed" not in await brynn("recap")


async def expire_next_deadline(server):
    """Invoke the bot's handler for the earliest deadline, as the timer would."""
    bot = server.env.bot
    (due_call,) = await bot.database.read(lambda db: deadlines.list_next_deadlines(db, [0], 1, 1))
    await bot.get_cog("StaleMessagesCog").on_deadline(
        Caller(due_call.call_id, 0, "", due_call.location, deadline=due_call.due_at)
    )


async def test_damage_at_a_deadline_reaches_the_card_of_a_fight(server, gm, brynn):
    fight = await gm("fight", "ogre")
    await gm("call", "save breath damage 4 24h")
    original_text = fight.text
    await expire_next_deadline(server)
    assert fight.text != original_text and re.search(r"(9|11)/13", fight.text)


async def test_another_call_stops_waiting_for_one_who_falls_at_a_deadline(server, gm, brynn, wat):
    other_call = await gm("call", "str needs all")
    await brynn.click_button(other_call, "Roll", faces=[6, 6, 6])
    await gm("call", "save breath damage 50 1h", who="Wat")
    await expire_next_deadline(server)
    assert "The group succeeds" in other_call and "Waiting" not in other_call


async def test_a_recap_tells_a_revealed_roll_from_an_open_one(gm, brynn, wat):
    await brynn("check", "str")
    assert "revealed" not in await wat("recap")
    await gm.click_button(await brynn("check", "str blind"), "Reveal")
    assert (await wat("recap")).text.count("revealed later") == 1


async def test_a_recap_is_in_order_and_a_foes_hit_is_not_good_news(gm, brynn, wat):
    await gm.click_button(await gm("call", "listen blind"), "Roll the rest", faces=[1, 1])
    await gm.click_button(await gm("call", "str"), "Roll the rest", faces=[3] * 6)
    await gm.click_button(await start_fight(gm, "2 orcs", [4, 4]), "Foes attack", faces=[20, 1, 1])
    order_pattern = "check: listen.*Wat · STR.*check: STR.*initiative.*🩸 Orc 1.*💨 Orc 2"
    assert re.search(order_pattern, (await wat("recap")).text, re.S)


async def test_a_recap_offers_a_level_that_is_waiting(gm, brynn, newcomer):
    await newcomer("sheet create", "Grom fighter")
    await newcomer("sheet set", "xp 2000")
    recap = await newcomer("recap")
    assert "Grom has the XP for level 2" in recap and "Nothing is waiting" in await brynn("recap")
    assert "now level 2" in await newcomer.click_button(recap, "Level up: Grom", faces=[5])
    assert "Nothing is waiting" in await newcomer("recap")
