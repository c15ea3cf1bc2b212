"""Test fights with concurrent clicks, SIGKILL, deleted cards and long pauses."""

import json
import random
from dataclasses import replace

import pytest

from engine.roll_log.records import DAY_SECONDS
from tests.process.harness import list_responses, run_cli
from tests.support.reference_fight import FIGHTERS, ReferenceFight, format_stat_line, parse_roster_hit_points

STATS = "STR 12, HP 500, AC 5, sword 1d8"
TROLL = "Troll: AC 9, HD 9, hp 900, Att claw (1d6), ML 12"


async def wait_for_card(guild, reply):
    """Return the public card that responds to `reply`, once the bot has stored it as a live message."""
    await guild.discord.wait_until(lambda: any(not message.ephemeral for message in list_responses(reply)))
    (card,) = [message for message in list_responses(reply) if not message.ephemeral]
    await guild.discord.wait_until(
        lambda: guild.execute_sql("SELECT 1 FROM live_messages WHERE message = :id", id=int(card.data["id"]))
    )
    return card


async def start_fight(guild, foes=TROLL, gm=None):
    """Send `/fight` with `foes` as `gm`, or as the guild's GM by default, and return the card."""
    return await wait_for_card(guild, await guild.discord.send_command("fight", foes=foes, actor=gm or guild.gm))


def list_attacks(guild):
    """Return `(attacker name, target name)` for each logged attack, oldest first."""
    return [(roll.name, roll.rival_name) for roll in guild.list_rolls() if roll.kind == "attack"]


async def equip_characters(guild):
    """Give Ann's and Bob's characters a sword and 500 hit points."""
    for player in (guild.ann, guild.bob):
        await guild.run_command(player, "sheet set", stats=STATS.replace("500", "500/500"))


async def play_round(guild, card, players):
    """Attack with each of `players` and with the foes, and return the plain text of `card` once all have acted."""
    for player in players:
        await guild.discord.click_button(card, "Attack", actor=player)
    reply = await guild.discord.click_button(card, "Foes attack", actor=guild.gm)
    await guild.discord.wait_until(lambda: "the foes" not in card.text.partition("To act")[2] or list_responses(reply))
    for prompt in list_responses(reply):
        if "Fight on" in prompt.button_labels:
            await guild.discord.click_button(prompt, "Fight on", actor=guild.gm)
    await guild.discord.wait_until(lambda: "the foes" not in card.text.partition("To act")[2])
    return card.text.replace("*", "").replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.asyncio(loop_scope="module")
async def test_five_rounds_match_the_exported_dice_worked_out_on_paper(shared_guild):
    guild = await shared_guild.create_other_guild()
    players = [guild.make_player(number) for number in (1, 2, 3)]
    await guild.run_command(guild.gm, "settings", attack_rule="classic")
    for player, (name, fighter) in zip(players, FIGHTERS.items(), strict=True):
        await guild.run_command(player, "sheet create", name=name, stats=format_stat_line(fighter))
    card = await start_fight(guild, "6 goblins; ogre")
    card_texts = [await play_round(guild, card, players)]
    while len(card_texts) < 5 and "No foe is left" not in card.text:
        card = await wait_for_card(guild, await guild.discord.click_button(card, "Next round", actor=guild.gm))
        card_texts.append(await play_round(guild, card, players))
    roster = await guild.click_for_response(guild.gm, card, "Foes")
    end_card = await wait_for_card(guild, await guild.discord.click_button(card, "End", actor=guild.gm))
    await guild.run_command(guild.gm, "log reveal")
    (export,) = (await guild.run_command(guild.gm, "log export", hidden=True)).files.values()
    rolls = json.loads(export)["rolls"]
    dice = [(sides, face) for roll in rolls for sides, faces in roll["dice"] for face in faces]

    def pop_exported_face(sides):
        assert dice[0][0] == sides
        return dice.pop(0)[1]

    reference = ReferenceFight("classic", False, pop_exported_face)
    for text in card_texts:
        expected_lines = reference.roll_initiative()
        expected_lines += [
            reference.resolve_attack(name, reference.find_first_living_foe())
            for name in FIGHTERS
            if reference.find_first_living_foe()
        ]
        reference.roll_morale()  # consumes its dice. The GM always clicks Fight on
        expected_lines += reference.resolve_foe_attacks()
        expected_lines += [f"{name} {fighter['hp']}/" for name, fighter in reference.party.items()]
        assert [line for line in expected_lines if line not in text] == []
    assert not dice and parse_roster_hit_points(roster.text) == reference.list_goblin_hit_points()
    assert (f"{reference.calculate_xp()} XP" if reference.calculate_xp() else "No XP") in end_card.text


@pytest.mark.asyncio(loop_scope="module")
async def test_ten_players_click_twice_while_the_gm_double_clicks_next_round(guild):
    discord = guild.discord
    await equip_characters(guild)
    players = [guild.make_player(number) for number in range(1, 11)]
    for player in players[2:]:
        await guild.run_command(player, "sheet create", name=f"Hero {player.id}", stats=STATS)
    card = await start_fight(guild)
    members, initial_data, clicks = random.Random(1).sample(players * 2, 20), card.data, []
    members[4:4] = [guild.gm] * 2
    for member in members:
        latest_data, card.data = card.data, initial_data  # every client still shows the buttons
        clicks.append(
            await discord.click_button(card, "Next round" if member == guild.gm else "Attack", actor=member, wait=False)
        )
        card.data = latest_data if card.data is initial_data else card.data

    def list_sent_messages(is_ephemeral):
        return [message for click in clicks for message in list_responses(click) if message.ephemeral == is_ephemeral]

    await discord.wait_until(
        lambda: len(list_sent_messages(is_ephemeral=True)) == 11 and list_sent_messages(is_ephemeral=False)
    )
    (second_card,) = list_sent_messages(is_ephemeral=False)
    await discord.wait_until(lambda: (card.text + second_card.text).count("d20") == 10 and not card.button_labels)
    assert len(list_attacks(guild)) == len(set(list_attacks(guild))) == 10
    assert "Round 2" in second_card.text and second_card.text.partition("To act")[2].count(", ") == 10
    assert sum(roll.label == "initiative" for roll in guild.list_rolls()) == 4


async def test_a_kill_a_deleted_card_and_three_days_lose_nothing(isolated_guild, tmp_path):
    guild, discord = isolated_guild, isolated_guild.discord
    await equip_characters(guild)
    card = await start_fight(guild)
    await guild.click_button(guild.ann, card, "Attack")
    await discord.restart()
    discord.advance_clock(3 * DAY_SECONDS)
    assert "already acted" in (await guild.click_for_response(guild.ann, card, "Attack")).text
    await guild.click_button(guild.gm, card, "Foes attack")

    card_text = card.text
    discord.delete_message(card)
    card = await start_fight(guild, "show")
    assert card.text == card_text
    discord.delete_message(card)
    reply = await discord.send_command("attack", ac="troll", actor=guild.bob)
    await discord.wait_until(lambda: reply.followups)
    assert "Everyone has acted" in reply.followups[0].text
    assert list_attacks(guild) == [("Brynn", "Troll"), ("Troll", "Brynn"), ("Osric", "Troll")]
    assert (await guild.verify_roll_log(tmp_path))[0] == 0


async def test_a_round_that_was_saved_but_never_posted_comes_at_the_next_click(isolated_guild):
    guild, discord = isolated_guild, isolated_guild.discord
    card = await start_fight(guild)
    discord.inject_fault("POST *", 500, times=20)
    await discord.click_button(card, "Next round", actor=guild.gm, wait=False)
    await discord.wait_until(lambda: len(guild.list_rolls()) == 4)
    await discord.kill()
    discord.reset_faults()
    await discord.start()
    assert "Round 2" in (await wait_for_card(guild, await discord.click_button(card, "Pass", actor=guild.ann))).text


@pytest.mark.asyncio(loop_scope="module")
async def test_two_channels_fight_at_once(guild):
    discord = guild.discord
    await equip_characters(guild)
    gm, cyn = (replace(member, channel=guild.server + 2) for member in (guild.gm, guild.make_player(3)))
    await guild.run_command(cyn, "sheet create", name="Cyn", stats=STATS)
    first_card, second_card = await start_fight(guild), await start_fight(guild, TROLL.replace("Troll", "Ettin"), gm)
    for actor, card, button in [
        (guild.ann, first_card, "Attack"),
        (cyn, second_card, "Attack"),
        (gm, second_card, "Foes attack"),
    ]:
        await discord.click_button(card, button, actor=actor, wait=False)
    await discord.wait_until(lambda: "Everyone has acted" in second_card.text and "d20" in first_card.text)
    await guild.click_button(gm, second_card, "End")
    assert set(list_attacks(guild)) == {("Brynn", "Troll"), ("Cyn", "Ettin"), ("Ettin", "Cyn")}
    assert "Cyn" not in first_card.text and "Brynn" not in second_card.text and "Attack" in first_card.button_labels


@pytest.mark.asyncio(loop_scope="module")
async def test_a_double_click_on_undo_takes_back_one_step(guild):
    discord = guild.discord
    card = await start_fight(guild)
    for player in (guild.ann, guild.bob):
        await guild.click_button(player, card, "Pass")
    clicks = [await discord.click_button(card, "Undo", actor=guild.gm, wait=False) for _ in range(2)]
    await discord.wait_until(lambda: any(map(list_responses, clicks)) and "1 step taken back" in card.text)
    events_text, _, pending_text = card.text.partition("\n\n")[2].partition("To act")
    assert (
        "Brynn" in events_text
        and "Brynn" not in pending_text
        and "Osric" in pending_text
        and "the foes" in pending_text
    )


async def test_the_command_line_gives_the_odds_of_a_fight(tmp_path):
    (tmp_path / "party.txt").write_text("Name: Aldo\nFighter 9, STR 18, HP 70, AC -2, sword 1d8")
    status, output = await run_cli("fight", "party.txt", "2 kobolds", "--json", working_directory=tmp_path)
    assert status == 0 and json.loads(output) == {"win": 1, "death": 0, "wipe": 0, "runs": 4000}
