"""Run `tenfoot` on a simulated host: one with a wrong clock, or with Windows' event loop."""

import asyncio
import sys
import time

YEAR_SECONDS = 366 * 24 * 60 * 60


def build_command(host):
    """Return the command that runs `tenfoot` on `host`: "windows", "a year ahead" or "a year behind"."""
    return [sys.executable, "-m", "tests.process.odd_hosts", host]


def _patch_clock(offset_seconds, real_time=time.time):
    time.time = lambda: real_time() + offset_seconds


def _simulate_windows():
    import uvloop

    def raise_not_implemented(*_):
        raise NotImplementedError

    uvloop.run = asyncio.run
    asyncio.SelectorEventLoop.add_signal_handler = raise_not_implemented


if __name__ == "__main__":
    from bot.cli import main

    host = sys.argv.pop(1)
    if host == "windows":
        _simulate_windows()
    else:
        _patch_clock({"a year ahead": YEAR_SECONDS, "a year behind": -YEAR_SECONDS}[host])
    main()
