"""Fixtures that run the bot as a process.

A test that stops the bot or damages its database uses `isolated_guild`. The others share a process, for speed.
"""

import shutil

import pytest
import pytest_asyncio

from tests.process.harness import GuildDriver, create_bot_process


@pytest.fixture
async def isolated_guild(migrated_sqlite_url, tmp_path):
    """Yield a guild with two characters, on a bot process and database that only this test uses."""
    async with create_bot_process(migrated_sqlite_url, tmp_path) as discord:
        driver = GuildDriver(discord, migrated_sqlite_url)
        await driver.create_characters()
        yield driver


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_guild(tmp_path_factory, migrated_database_path):
    """Yield the default guild of a bot process that the tests of one module share."""
    working_directory = tmp_path_factory.mktemp("shared")
    url = f"sqlite:///{shutil.copy(migrated_database_path, working_directory)}"
    async with create_bot_process(url, working_directory) as discord:
        yield GuildDriver(discord, url)


@pytest_asyncio.fixture(loop_scope="module")
async def guild(shared_guild):
    """Yield a new guild with two characters on the shared process. Mark the test with `loop_scope="module"`."""
    driver, discord = await shared_guild.create_other_guild(), shared_guild.discord
    await driver.create_characters()
    yield driver
    violations = discord.violations.copy()
    discord.reset_faults()
    assert not violations
