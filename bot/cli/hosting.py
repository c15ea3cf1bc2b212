"""The subcommands for hosting the bot: `run`, `demo`, `backup`, `restore` and `move`."""

import gc
import signal
from importlib.util import find_spec
from pathlib import Path

from engine.errors import Refusal


def run_run() -> None:
    """Run the bot until it is stopped (`tenfoot run`)."""
    # Scanning the cached sheets and packs for garbage stalls the event loop, and by default happens every second.
    gc.set_threshold(20_000, 10, 100)
    from bot import app

    app.run_bot()


def run_demo(port: int) -> None:
    """Serve the demo on `port`. Raise `Refusal` if `port` is out of range or the `demo` extra is not installed."""
    if not 0 <= port <= 65535:
        raise Refusal(t"A port is 0 to 65535, not {port}.")
    if not find_spec("simcord"):
        raise Refusal(t"The demo needs an extra. In Tenfoot's folder, run: pip install '.[demo]'")
    from bot import demo

    demo.serve_demo(port)


def run_backup(file: Path) -> None:
    """Copy the configured SQLite database to the new file `file`."""
    from bot.config import load_config
    from bot.storage import backup

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a partial copy is removed
    backup.create_backup(load_config().database_url, file)
    print(f"Copied to {file}. It holds the seeds and hidden rolls, so keep it private.")


def run_restore(file: Path | None, replaced: str | None) -> None:
    """Replace the configured database with the backup `file`.

    If `file` is None, recover a copy that is already in place: rotate its seeds and repeat the erasures of the database
    at the URL `replaced`. Raise `Refusal` if both are given.
    """
    from bot.config import load_config
    from bot.storage import backup

    url = load_config().database_url
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if file and replaced:
        raise Refusal(t"--replaced is for a copy that is already in place. Leave out the file, or the option.")
    if not file:
        backup.recover_restored_copy(url, replaced)
        print("Restored. Every server has a new seed, since the old one may have been published. Start the bot.")
        return
    if replaced_directory := backup.restore_backup(url, file):
        print(f"The database that was there is now in {replaced_directory}. Delete it once you are sure.")
    print(
        "Restored, with the backup's own schema. When this version of Tenfoot starts on it, every server gets a new "
        "seed, and whatever members have deleted with /forget since the backup is deleted again."
    )


def run_move(url: str) -> None:
    """Copy the configured SQLite database to the PostgreSQL database at `url`, and print each table's row count."""
    from bot.config import load_config
    from bot.storage import backup

    for table_name, row_count in backup.copy_to_postgresql(load_config().database_url, url).items():
        print(f"{row_count:>12,} {table_name}")
    print("Now set DATABASE_URL to the new database and start the bot. The SQLite file is kept.")
