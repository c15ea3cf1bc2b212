"""Test that a database that 0.2 left in the middle of a session works in every later version."""

import sqlite3
import time
from contextlib import closing

from engine.roll_log.records import DAY_SECONDS
from tests.conftest import FIXTURES_DIRECTORY
from tests.process.harness import GuildDriver, create_bot_process
from tests.process.test_fights import list_attacks, start_fight


async def test_the_evening_carries_on(sqlite_url, tmp_path):
    with closing(sqlite3.connect(tmp_path / "tenfoot.db")) as db:
        db.executescript((FIXTURES_DIRECTORY / "database-v2.sql").read_text(encoding="utf-8"))
        (deadline,) = db.execute("SELECT deadline FROM calls").fetchone()
        db.execute("PRAGMA journal_mode=WAL")

    async with create_bot_process(sqlite_url, tmp_path) as discord:
        guild = GuildDriver(discord, sqlite_url)
        ann, bob, gm = guild.ann, guild.bob, guild.gm
        discord.advance_clock(max(0, deadline - time.time()) + DAY_SECONDS)

        async def assert_contains(actor, command, *expected, **options):
            text = (await guild.run_command(actor, command, **options)).text
            assert [substring for substring in expected if substring not in text] == [], text

        await assert_contains(gm, "settings", "Ours")
        await assert_contains(ann, "sheet show", "Fighter 2", "370 gp", "rubies", "sneak")
        await assert_contains(bob, "sheet show", "Cleric 3", "Cure Light Wounds")
        await assert_contains(gm, "table show", "skeletons", "Gems", name="Crypt")
        await assert_contains(gm, "xp", "500", amount="0")
        await discord.wait_until(
            lambda: [roll.name for roll in guild.list_rolls() if "rope" in roll.label] == ["Brynn", "Osric"]
        )

        card = await start_fight(guild, "show")
        assert "Brynn" in card.text and "blessed" in card.text.lower() and "d20" in card.text
        await guild.click_button(gm, card, "Undo")
        assert "d20" not in card.text
        await guild.click_button(gm, card, "Foes attack")
        assert list_attacks(guild) == [("Brynn", "Troll"), ("Troll", "Brynn")]
        delve = await discord.send_command("delve", wanderers="show", actor=gm)
        await discord.wait_until(lambda: delve.followups)
        assert "Torch (Brynn): 5 turns" in delve.followups[0].text
        status, output = await guild.verify_roll_log(tmp_path)
        assert status == 0, output
