"""Test the docs against the code. `python -m tests.test_docs` regenerates the table in docs/commands.md."""

import asyncio
import re
from pathlib import Path

from discord import app_commands

from bot.app import build_client
from bot.cli.subcommands import SUBCOMMANDS

ROOT = Path(__file__).parents[1]
COMMAND_REFERENCE_PATH = ROOT / "docs/commands.md"
COMMAND_TABLE_PATTERN = re.compile(r"^\| Slash command .*?\n(?=\n)", re.M | re.S)


async def build_command_table():
    """Return the Markdown table of every slash command, with its options and description."""
    client = await build_client(database=None)
    rows = ["| Slash command | Options | Does |", "|---|---|---|"]
    for command in client.tree.walk_commands():
        if isinstance(command, app_commands.Command):
            options = " ".join(f"`{parameter.name}{'*' * parameter.required}`" for parameter in command.parameters)
            rows.append(f"| `/{command.qualified_name}` | {options} | {command.description} |")
    return "\n".join(rows) + "\n"


async def test_the_reference_matches_the_command_tree():
    assert COMMAND_TABLE_PATTERN.search(COMMAND_REFERENCE_PATH.read_text("utf-8"))[0] == await build_command_table(), (
        __doc__
    )


def test_the_reference_lists_every_command_line_verb():
    documented_subcommands = re.findall(r"^\| `tenfoot (\w+)", COMMAND_REFERENCE_PATH.read_text("utf-8"), re.M)
    assert sorted(documented_subcommands) == sorted(SUBCOMMANDS)


def test_links_between_pages_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


if __name__ == "__main__":
    table = asyncio.run(build_command_table())
    COMMAND_REFERENCE_PATH.write_text(
        COMMAND_TABLE_PATTERN.sub(lambda _: table, COMMAND_REFERENCE_PATH.read_text("utf-8")), "utf-8"
    )
