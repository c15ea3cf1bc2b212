"""Run the `tenfoot` command in the test process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from bot.cli import main


class CliResult(NamedTuple):
    """The exit code of a `tenfoot` command, and its combined stdout and stderr."""

    exit_code: int
    output: str


def run_cli(*arguments):
    """Run `tenfoot` with `arguments` in this process, and return its exit code and output."""
    output = io.StringIO()
    try:
        with redirect_stdout(output), redirect_stderr(output):
            main(list(map(str, arguments)))
    except SystemExit as system_exit:
        return CliResult(system_exit.code, output.getvalue())
    return CliResult(0, output.getvalue())
