"""Run `tenfoot` with commits that a test can block: each commit waits for a file lock."""

import fcntl
import sys
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Engine, event

SLOW_DISK_COMMAND = [sys.executable, "-m", "tests.process.slow_disk"]


@contextmanager
def lock_commits(working_directory):
    """Hold the lock that blocks every commit of the bot that runs in `working_directory`."""
    with (working_directory / "disk.lock").open("w") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        yield


def _wait_for_commit_lock(_connection):
    with lock_commits(Path.cwd()):
        pass


if __name__ == "__main__":
    from bot.cli import main

    event.listen(Engine, "commit", _wait_for_commit_lock)
    main()
