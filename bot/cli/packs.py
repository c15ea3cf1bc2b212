"""`tenfoot pack`."""

import sys
from pathlib import Path

from bot.cli import files
from bot.services import packs
from bot.ui.markdown import strip_markdown
from bot.ui.packs import format_pack_summary
from engine.packs.loader import read_built_in_toml
from engine.rules.house_rules import HouseRules


def run_pack(file: Path | None) -> None:
    """Validate the pack in `file` and print a summary. If `file` is None, print the built-in pack's TOML."""
    if file:
        pack_summary = packs.validate_pack_upload(files.read_input_file(file))
        print(pack_summary.name, strip_markdown(format_pack_summary(pack_summary)), sep="\n")
    else:
        sys.stdout.buffer.write(
            read_built_in_toml(HouseRules().game).encode()
        )  # TOML is UTF-8, whatever the terminal's is
