"""Test that a player cannot see a hidden result or use a GM's commands and buttons."""

import json
import re
from dataclasses import replace

import pytest

from bot.storage.schema import metadata
from engine.dice.source import create_seeded_dice
from engine.roll_log.roll_types import DiceRoll
from tests.process.harness import contains_check_result, get_first_face

pytestmark = pytest.mark.asyncio(loop_scope="module")

GM_ONLY_MESSAGE = "Only a GM"


def capture_message(message):
    """Return the visible payload of `message` with its ids masked, including colour and buttons, and its files."""
    visible = {key: message.data[key] for key in ("content", "embeds", "components", "flags")}
    return re.sub(r"\d{17,}", "id", json.dumps(visible)), list(message.files.values())


async def play_hidden_rolls(guild, bonus):
    """Make each type of blind roll, with `bonus` deciding its result.

    Return what Bob sees, and what the GM peeks at.
    """
    gm, bob, player_snapshots, gm_texts = guild.gm, guild.bob, [], []

    async def record_views(message):
        player_snapshots.extend(
            [capture_message(message), capture_message(await guild.click_for_response(bob, message, "Peek"))]
        )
        gm_texts.append((await guild.click_for_response(gm, message, "Peek")).text)

    for command, options in [
        ("check", {"stat": "str", "dc": "1", "bonus": bonus, "character": "Osric"}),
        ("contest", {"stat": "str", "score": 10, "bonus": bonus, "character": "Osric"}),
        ("attack", {"ac": "5", "bonus": bonus, "character": "Osric"}),
        ("table roll", {"name": "reaction", "modifier": bonus}),
        ("roll", {"dice": f"1d6{bonus:+}>=3"}),
    ]:
        await record_views(await guild.run_command(gm, command, show="blind", **options))

    challenge = await guild.run_command(
        gm, "contest", stat="str", bonus=bonus, character="Brynn", opponent=bob, show="blind"
    )
    player_snapshots.append(capture_message(challenge))
    await guild.click_button(bob, challenge, "Roll")
    await record_views(challenge)

    call_card = await guild.run_command(gm, "call", stat=f"str dc 1 bonus {bonus:+}", needs="all", show="blind")
    player_snapshots.append(capture_message(call_card))
    await guild.click_button(bob, call_card, "Roll")
    player_snapshots.append(capture_message(await guild.click_for_response(bob, call_card, "Roll")))
    guild.discord.inject_fault("POST */callback", 403, code=50013)
    player_snapshots.append(capture_message(await guild.click_for_response(bob, call_card, "Roll")))
    for button in ("Roll the rest", "Close"):
        await guild.click_button(gm, call_card, button)
        await record_views(call_card)

    for command, options in [("check", {"stat": "str carry"}), ("odds", {"of": "str carry"}), ("party show", {})]:
        player_snapshots.append(capture_message(await guild.run_command(bob, command, **options)))
    return player_snapshots, gm_texts


async def test_a_triumph_and_a_disaster_look_the_same(guild):
    other_guild = await guild.create_other_guild()
    await other_guild.create_characters()
    (success_snapshots, success_texts), (failure_snapshots, failure_texts) = (
        await play_hidden_rolls(guild, 9),
        await play_hidden_rolls(other_guild, -9),
    )
    assert success_snapshots == failure_snapshots
    assert [
        success_text != failure_text for success_text, failure_text in zip(success_texts, failure_texts, strict=True)
    ] == [True] * 8
    assert "succeeds" in success_texts[-1]
    assert "fails" in failure_texts[-1]


async def test_the_order_of_a_blind_call_is_the_order_of_the_clicks(guild):
    for first, second in ((guild.ann, guild.bob), (guild.bob, guild.ann)):
        call_card = await guild.run_command(guild.gm, "call", stat="str", show="blind")
        await guild.click_button(first, call_card, "Roll")
        await guild.click_button(second, call_card, "Roll")
        assert (call_card.text.index("Brynn") < call_card.text.index("Osric")) == (first == guild.ann)


async def test_hidden_rolls_leave_the_log_luck_and_export_as_they_were(guild):
    async def capture_log_views():
        views = [(guild.bob, "log recent"), (guild.bob, "log luck"), (guild.bob, "log export"), (guild.gm, "log luck")]
        return [capture_message(await guild.run_command(member, command)) for member, command in views]

    await guild.run_command(guild.bob, "roll", dice="30d6")
    before = await capture_log_views()
    for member in (guild.ann, guild.bob, guild.gm):
        await guild.run_command(member, "roll", dice="30d6", show="blind")
    for member in (guild.ann, guild.gm):
        assert (await guild.run_command(member, "roll", dice="30d6", show="secret")).ephemeral
    await guild.click_button(
        guild.gm, await guild.run_command(guild.gm, "call", stat="str", show="blind"), "Roll the rest"
    )

    assert await capture_log_views() == before
    for command, options in (("log recent", {}), ("log export", {"hidden": True})):
        assert (await guild.run_command(guild.gm, command, **options)).ephemeral


async def test_a_revealed_seed_gives_only_the_open_rolls(guild):
    dice = "4d1000000"
    for visibility in ("public", "secret", "blind"):
        await guild.run_command(guild.ann, "roll", dice=dice, show=visibility)
    published_seeds = re.findall("[0-9a-f]{64}", (await guild.run_command(guild.gm, "log reveal")).text)

    def is_reproducible(roll):
        replays = [
            DiceRoll(dice).roll(create_seeded_dice(bytes.fromhex(seed_hex), roll.interaction, 0))
            for seed_hex in published_seeds
        ]
        return any(replay.totals[0] == sum(json.loads(roll.dice)[0][1]) for replay in replays)

    assert [is_reproducible(roll) for roll in guild.list_rolls()] == [True, False, False]


async def test_a_secret_call_shows_each_player_only_their_own(guild):
    call_card = await guild.run_command(guild.gm, "call", stat="str", needs="all", show="secret")
    await guild.click_for_response(guild.ann, call_card, "Roll")
    responses = [
        await guild.click_for_response(guild.bob, call_card, button) for button in ("Peek", "Roll", "Roll", "Peek")
    ]
    guild.discord.inject_fault("POST */callback", 403, code=50013)
    responses.append(await guild.click_for_response(guild.bob, call_card, "Roll"))

    brynn, osric = guild.list_rolls()
    assert all(
        message.ephemeral and "Brynn" not in message.text and "group" not in message.text for message in responses
    )
    own_dice = str(json.loads(osric.dice)[0][1])
    assert [own_dice in message.text for message in responses] == [False, True, True, True, True]
    assert not any(contains_check_result(call_card.text, roll) for roll in (brynn, osric))
    await guild.click_button(guild.gm, call_card, "Reveal")
    assert all(contains_check_result(call_card.text, roll) for roll in (brynn, osric))


async def test_a_secret_challenge_is_for_its_two_sides(guild):
    challenge = await guild.run_command(guild.ann, "contest", stat="str", opponent=guild.bob, show="secret")
    assert (await guild.click_for_response(guild.bob, challenge, "Roll")).ephemeral
    assert "3d6" not in challenge.text
    assert "3d6" in (await guild.click_for_response(guild.ann, challenge, "Peek")).text
    assert GM_ONLY_MESSAGE in (await guild.click_for_response(guild.make_player(3), challenge, "Peek")).text


async def test_a_blind_roll_is_hidden_from_its_roller_even_when_it_cannot_be_posted(guild):
    posted = await guild.run_command(guild.ann, "roll", dice="1d1000000+1000000", show="blind")
    guild.discord.inject_fault("POST */callback", 403, code=50013)
    fallback = await guild.run_command(guild.ann, "roll", dice="1d1000000+1000000", show="blind")
    for message in (posted, fallback, await guild.click_for_response(guild.ann, posted, "Peek")):
        assert not re.search(r"\d", message.text)
    assert str(get_first_face(guild.list_rolls()[0])) in (
        await guild.click_for_response(guild.gm, posted, "Peek")
    ).text.replace(",", "")


def dump_database(guild):
    """Return the rows of every table in the database."""
    return [guild.execute_sql(f"SELECT * FROM {name}") for name in metadata.tables]


async def test_no_gm_button_works_for_a_player(guild):
    gm, other_player = guild.gm, guild.make_player(3)
    call_card = await guild.run_command(gm, "call", stat="str", show="blind")
    await guild.click_button(guild.ann, call_card, "Roll")
    blind = await guild.run_command(guild.ann, "check", stat="str", show="blind")
    secret = await guild.run_command(gm, "roll", dice="3d6", show="secret")
    challenge = await guild.run_command(guild.ann, "contest", stat="str", opponent=guild.bob)
    attempts = [
        *((guild.ann, call_card, button) for button in call_card.button_labels if button != "Roll"),
        *((guild.ann, blind, button) for button in blind.button_labels),
        *((guild.remove_gm_permissions(gm), secret, button) for button in secret.button_labels),
        *((other_player, challenge, button) for button in challenge.button_labels),
        (guild.ann, challenge, "Roll"),
    ]
    assert len(attempts) == 11

    before = dump_database(guild)
    for member, message, button in attempts:
        snapshot = capture_message(message)
        response = await guild.click_for_response(member, message, button)
        assert response.ephemeral, button
        assert re.search("Only .*a GM", response.text), button
        assert capture_message(message) == snapshot
    assert dump_database(guild) == before


async def test_no_gm_command_works_for_a_player(guild):
    await guild.run_command(guild.gm, "sheet create", name="Lich", stats="STR 18", npc=True)
    await guild.run_command(
        guild.gm, "table add", name="Plots", entries="1-3 the duke did it; 4-6 the butler", players=True
    )
    attempts = [
        ("call", {"stat": "str"}, GM_ONLY_MESSAGE),
        ("settings", {"rule": "break21"}, GM_ONLY_MESSAGE),
        ("settings", {"reset": True}, GM_ONLY_MESSAGE),
        ("settings", {"gm_role": 77}, GM_ONLY_MESSAGE),
        ("log reveal", {}, GM_ONLY_MESSAGE),
        ("table add", {"name": "Mine", "entries": "a; b"}, GM_ONLY_MESSAGE),
        ("table add", {"name": "Mine"}, GM_ONLY_MESSAGE),
        ("table show", {"name": "Plots"}, GM_ONLY_MESSAGE),
        ("table delete", {"name": "Plots"}, GM_ONLY_MESSAGE),
        ("sheet create", {"name": "Mine", "npc": True}, GM_ONLY_MESSAGE),
        ("sheet set", {"stats": "npc"}, GM_ONLY_MESSAGE),
        ("sheet give", {"character": "Osric", "player": guild.ann}, GM_ONLY_MESSAGE),
        ("attack", {"ac": "5", "character": "Monster"}, "No character"),
        ("sheet show", {"character": "Lich"}, "No character"),
        ("sheet export", {"character": "Lich"}, "No character"),
    ]
    for command, options in {
        "check": {"stat": "str"},
        "contest": {"stat": "str", "score": 9},
        "attack": {"ac": "5"},
        "hp": {"change": "-1"},
        "sheet set": {"stats": "str 3"},
        "sheet edit": {},
        "sheet use": {},
        "sheet delete": {},
        "party remove": {},
    }.items():
        attempts.append((command, options | {"character": "Osric"}, "another player's"))
        attempts.append((command, options | {"character": "Lich"}, "No character"))

    before = dump_database(guild)
    for command, options, expected_error in attempts:
        response = await guild.run_command(guild.ann, command, **options)
        assert response.ephemeral, (command, options)
        assert expected_error in response.text, (command, options)
    assert dump_database(guild) == before
    for command, option in (("sheet show", "character"), ("table delete", "name")):
        choices = await guild.discord.get_autocomplete_choices(command, option, "", actor=guild.ann)
        assert not re.search("Lich|Plots", str(choices))


async def test_the_gm_role_makes_a_gm_who_cannot_pass_it_on(guild):
    role_holder = replace(guild.bob, roles=(77,))
    blind = await guild.run_command(guild.ann, "check", stat="str", show="blind")
    assert GM_ONLY_MESSAGE in (await guild.click_for_response(role_holder, blind, "Peek")).text
    await guild.run_command(guild.gm, "settings", gm_role=77)
    assert "STR 17" in (await guild.click_for_response(role_holder, blind, "Peek")).text
    assert "Manage Server" in (await guild.run_command(role_holder, "settings", gm_role=78)).text
    assert guild.execute_sql("SELECT gm_role FROM servers WHERE id = :server") == [(77,)]
