"""Fixtures for the storage tests."""

import pytest

from bot.storage.connect import open_database


@pytest.fixture
def engine(database_url):
    """Yield a SQLAlchemy engine on a new, migrated database."""
    engine = open_database(database_url)
    yield engine
    engine.dispose()
