"""The subcommands and their arguments. Each one's module is imported lazily, so `roll` loads no library."""

from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

Argument = tuple[str, dict[str, Any]]


class Subcommand(NamedTuple):
    """The module, help text and arguments of one subcommand."""

    # in `bot.cli`; it defines `run_<subcommand>`
    module: str
    summary: str
    arguments: Sequence[Argument] = ()


def _define_argument(name: str, help_text: str, **options: Any) -> Argument:
    """Return the name and the keyword options for one call to `add_argument`."""
    return name, {"help": help_text, **options}


def _define_file_argument(help_text: str, **options: Any) -> Argument:
    return _define_argument("file", help_text, type=Path, **options)


_JSON_ARGUMENT = _define_argument("--json", "Print JSON.", action="store_true", dest="as_json")
_ASCENDING_ARGUMENT = _define_argument("--ascending", "For a table that uses ascending AC.", action="store_true")
_PACK_ARGUMENT = _define_argument(
    "--pack", "House rules, in place of B/X.", type=Path, dest="pack_file", metavar="FILE"
)
_GAME_ARGUMENTS = (_PACK_ARGUMENT, _ASCENDING_ARGUMENT, _JSON_ARGUMENT)
_DICE_ARGUMENT = _define_argument("dice", "Dice notation, such as 4d6kh3 or '2d6+1>=9'.", nargs="+")
_RULE_ARGUMENT = _define_argument(
    "--rule", "ladder, break21, under, xd6, in6, 2d6, fudge, fudge3, percent, d20, target20.", default="ladder"
)
_CHECK_ARGUMENTS = (
    _define_argument("--score", "The ability score.", type=int, required=True),
    _define_argument("--dc", "2, -1, good, 'STR 17' or 'target 23'."),
    _define_argument("--bonus", "Or a penalty, if negative.", type=int, default=0),
    _define_argument("--level", "Counts under target20, or with --level-fraction.", type=int, default=1),
    _define_argument(
        "--level-fraction",
        "The share of level added under the ladder.",
        choices=["off", "1/2", "1/3", "1/4"],
        default="off",
    ),
)
_CONTEST_ARGUMENTS = [_define_argument(side, "A score.", type=int) for side in ("first", "second")]
_TABLE_ARGUMENTS = (
    _define_file_argument("Text, Markdown, CSV, xlsx or JSON."),
    _define_argument("--dice", "What to roll, if it is not plain from the numbers."),
    _define_argument("--name", "Which table, if the file holds several."),
)
_FIGHT_ARGUMENTS = (
    _define_argument("party_file", "Characters, as the sheet verb reads them.", type=Path),
    _define_argument("foes", "Such as '6 goblins; ogre', or stat lines.", nargs="+"),
)
_VERIFY_ARGUMENTS = (
    _define_argument("files", "A file from /log export, or all its parts.", type=Path, nargs="+"),
    _define_argument("--seed", "A seed that was revealed after the export was made.", metavar="HEX"),
)

SUBCOMMANDS = {
    "run": Subcommand("hosting", "Run the bot. It needs DISCORD_TOKEN, in the environment or in .env."),
    "demo": Subcommand(
        "hosting",
        "Try the real bot on a simulated server: no token, and a throwaway database.",
        [_define_argument("--port", "The page's port; 0 picks a free one.", type=int, default=0)],
    ),
    "check": Subcommand("checks", "Roll one check.", [*_CHECK_ARGUMENTS, _RULE_ARGUMENT, _JSON_ARGUMENT]),
    "contest": Subcommand(
        "checks", "Roll a contest between two scores.", [*_CONTEST_ARGUMENTS, _RULE_ARGUMENT, _JSON_ARGUMENT]
    ),
    "roll": Subcommand("rolls", "Roll dice.", [_DICE_ARGUMENT, _JSON_ARGUMENT]),
    "odds": Subcommand("odds", "The exact odds of dice.", [_DICE_ARGUMENT, _JSON_ARGUMENT]),
    "sheet": Subcommand(
        "sheets",
        "Show how characters would be imported.",
        [_define_file_argument("Text, CSV, xlsx or JSON."), *_GAME_ARGUMENTS],
    ),
    "table": Subcommand("tables", "Show how a random table would be read.", [*_TABLE_ARGUMENTS, _JSON_ARGUMENT]),
    "monster": Subcommand(
        "monsters",
        "Look a monster up, or show how stat lines would be read.",
        [
            _define_argument("words", "A name, or a file of stat lines or blocks.", nargs="+", metavar="NAME|FILE"),
            *_GAME_ARGUMENTS,
        ],
    ),
    "character": Subcommand(
        "characters",
        "Roll a character and buy a starting kit, ready to import.",
        [_define_argument("words", "Such as Brynn fighter 3.", nargs="+", metavar="NAME"), *_GAME_ARGUMENTS],
    ),
    "treasure": Subcommand(
        "treasure",
        "Roll treasure.",
        [_define_argument("types", "Such as C, or 2 x R + 500 gp.", nargs="+"), _PACK_ARGUMENT, _JSON_ARGUMENT],
    ),
    "pack": Subcommand(
        "packs",
        "Check a pack of house rules, or print the B/X one.",
        [_define_file_argument("Leave out to print B/X.", nargs="?")],
    ),
    "fight": Subcommand(
        "combat", "Play a party against foes many times, for the odds.", [*_FIGHT_ARGUMENTS, *_GAME_ARGUMENTS]
    ),
    "verify": Subcommand(
        "verify", "Replay an exported log. Exit 1 names the first roll that does not match.", _VERIFY_ARGUMENTS
    ),
    "backup": Subcommand(
        "hosting",
        "Copy the SQLite database, safely, while the bot runs.",
        [_define_file_argument("A new file for the copy.")],
    ),
    "restore": Subcommand(
        "hosting",
        "Put a backup in the database's place. Stop the bot first.",
        [
            _define_file_argument("A SQLite backup. Leave out if the copy is in place.", nargs="?"),
            _define_argument(
                "--replaced", "The database that the copy replaces, to repeat each /forget.", metavar="URL"
            ),
        ],
    ),
    "move": Subcommand(
        "hosting",
        "Copy the SQLite database into PostgreSQL. Stop the bot first.",
        [_define_argument("url", "An empty database: postgresql://user:password@host/tenfoot")],
    ),
}


def dispatch_subcommand(argv: Sequence[str]) -> None:
    """Parse `argv`, and call `run_<subcommand>` in the subcommand's module with the options as keyword arguments."""
    parser = ArgumentParser("tenfoot", description="A Discord dice bot for old-school D&D.")
    subparsers = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for name, subcommand in SUBCOMMANDS.items():
        if name in argv[:1] or not SUBCOMMANDS.keys() & argv[:1]:  # skip unneeded subparsers, which slow startup
            subparser = subparsers.add_parser(name, help=subcommand.summary, description=subcommand.summary)
            for argument, options in subcommand.arguments:
                subparser.add_argument(argument, **options)
    parsed_arguments = vars(parser.parse_args(_move_dice_arguments_last(argv) or ["--help"]))
    name = parsed_arguments.pop("verb")
    getattr(import_module(f"bot.cli.{SUBCOMMANDS[name].module}"), f"run_{name}")(**parsed_arguments)


def _move_dice_arguments_last(argv: Sequence[str]) -> list[str]:
    """Return `argv` with any dice arguments moved after `--`, since dice may start with a minus sign."""
    if not argv or argv[0] not in SUBCOMMANDS or _DICE_ARGUMENT not in SUBCOMMANDS[argv[0]].arguments:
        return list(argv)
    options = [argument for argument in argv if argument.startswith("--") or argument == "-h"]
    return [
        argv[0],
        *(argument for argument in options if argument != "--"),
        "--",
        *(argument for argument in argv[1:] if argument not in options),
    ]
