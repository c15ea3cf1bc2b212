"""Test a delve on the real process, as its GM and its players see it."""

import json
import re

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="module")


def mask_identifiers(text):
    """Return `text` with its ids, timestamps and hashes replaced by an ellipsis."""
    return re.sub(r"\d{10,}|\d{4}-\d\d-\d\dT[\d:+Z]+|[0-9a-f]{64}", "…", text)


async def play_twelve_turns(guild, chance):
    """Play 12 turns with the wandering monster `chance`. Return all that a player sees, and the GM's follow-ups."""
    await guild.run_command(guild.ann, "gear", change="+2 torches")
    await guild.run_command(guild.gm, "delve", wanderers=f"1 {chance}")
    await guild.discord.wait_until(
        lambda: [message for message in list_public_messages(guild) if "Turn 0" in message.text]
    )
    card, player_texts, clicks = list_public_messages(guild)[-1], [], []
    for turn in range(1, 13):
        if turn in (1, 7):
            await guild.click_button(guild.ann, card, "Light")
        clicks.append(await guild.click_button(guild.gm, card, "Rest" if turn == 6 else "Next turn"))
        await guild.discord.wait_until(lambda turn=turn: get_last_checked_turn(guild) == turn)
        assert f"Turn {turn}" in card.text
        player_texts.append(json.dumps(card.data["components"]))
        roll = await guild.run_command(guild.bob, "roll", dice="1d1")
        assert f"#{turn}" in roll.text
    await guild.discord.wait_until(lambda: chance == "0in6" or clicks[-1].followups)
    assert all(substring in card.text for substring in ("2\N{NO-BREAK SPACE}h", "has gone out", "overdue"))
    player_texts += [
        (await guild.run_command(guild.ann, command)).text for command in ("recap", "log recent", "log luck", "forget")
    ]
    (export,) = (await guild.run_command(guild.ann, "log export")).files.values()
    player_texts += [export.decode(), *(message.text for message in list_public_messages(guild))]
    return list(map(mask_identifiers, player_texts)), [message for click in clicks for message in click.followups]


def get_last_checked_turn(guild):
    """Return the last turn for which the delve has made its wandering monster check."""
    return json.loads(guild.execute_sql("SELECT body FROM delves WHERE server = :server")[0].body)["checked_at"]


def list_public_messages(guild):
    """Return the public messages in the GM's channel."""
    channel_messages = [
        message for message in guild.discord.messages.values() if int(message.data["channel_id"]) == guild.gm.channel_id
    ]
    return [message for message in channel_messages if not message.ephemeral]


async def test_twelve_turns_look_the_same_to_a_player_whatever_the_checks_found(guild, tmp_path):
    other_guild = await guild.create_other_guild()
    await other_guild.create_characters()
    texts_with_monsters, followups_with_monsters = await play_twelve_turns(guild, "6in6")
    texts_without_monsters, followups_without_monsters = await play_twelve_turns(other_guild, "0in6")
    assert texts_with_monsters == texts_without_monsters
    assert [message.ephemeral for message in followups_with_monsters] == [True] * 6 and not followups_without_monsters
    assert (await guild.verify_roll_log(tmp_path))[0] == 0


async def test_the_card_is_redrawn_before_any_die_is_rolled(guild):
    """Check the order that keeps the redraw's latency independent of the dice."""
    await guild.run_command(guild.gm, "delve", wanderers="1 every turn 6in6")
    await guild.discord.wait_until(lambda: "Turn 0" in list_public_messages(guild)[-1].text)
    card = list_public_messages(guild)[-1]
    guild.execute_sql("CREATE TRIGGER no_dice BEFORE INSERT ON rolls BEGIN SELECT RAISE(ABORT, 'no dice'); END")
    try:
        click = await guild.click_button(guild.gm, card, "Next turn")
        await guild.discord.wait_until(lambda: click.followups)
    finally:
        guild.execute_sql("DROP TRIGGER no_dice")
    assert "Turn 1" in card.text and not guild.list_rolls()
    assert "👣" in (await guild.click_for_response(guild.gm, card, "Peek")).text, "the check that was owed is made"


async def test_from_a_wanderer_to_a_share_out(guild, tmp_path):
    async def wait_for_card_with_button(button):
        await guild.discord.wait_until(
            lambda: any(button in message.button_labels for message in list_public_messages(guild))
        )
        return next(message for message in reversed(list_public_messages(guild)) if button in message.button_labels)

    await guild.run_command(guild.gm, "table add", name="Crypt", entries="[[2d4]] goblins; Kobold (1d4)")
    await guild.run_command(guild.gm, "delve", wanderers="crypt every turn 6in6")
    delve = await wait_for_card_with_button("Next turn")
    await guild.click_for_response(guild.gm, await guild.click_for_response(guild.gm, delve, "Next turn"), "Fight")
    fight = await wait_for_card_with_button("Attack")
    assert "ft apart" in fight.text
    await guild.run_command(guild.gm, "hp", change="-99 foes")
    await guild.discord.click_button(fight, "End", actor=guild.gm)
    await guild.discord.wait_until(lambda: "Turn 2" in delve.text and "Turn 2" in list_public_messages(guild)[-1].text)
    treasure_message = await guild.click_for_response(guild.gm, await wait_for_card_with_button("Treasure"), "Treasure")
    assert "Brynn** +" in (await guild.click_for_response(guild.gm, treasure_message, "Share out")).text
    assert "Brynn" in (await guild.run_command(guild.ann, "recap")).text
    # if one side was surprised, there has been no public roll yet
    await guild.run_command(guild.ann, "roll", dice="1d6")
    assert (await guild.verify_roll_log(tmp_path))[0] == 0
