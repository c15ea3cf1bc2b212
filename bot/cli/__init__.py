"""The `tenfoot` command."""

import io
import os
import sys
from collections.abc import Sequence

from bot.cli.subcommands import dispatch_subcommand
from engine.errors import ReportableError


def main(argv: Sequence[str] | None = None) -> None:
    """Run the subcommand in `argv`, by default the process's arguments.

    Exit with 2 on `ReportableError`, 130 on Ctrl-C and 141 on a broken pipe.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Windows redirects output in a code page that has no arrows
    try:
        dispatch_subcommand(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has gone, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
        sys.exit(141)
    except ReportableError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
