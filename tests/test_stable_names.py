"""Snapshots of the names that users and stored data depend on.

A stored type ignores unknown keys, so a renamed field with a default would lose its data without any error. To add a
field, command or option, run `python -m tests.test_stable_names` and check that the diff only adds.
"""

import asyncio
import json

import pytest
from discord import app_commands
from pydantic import TypeAdapter

from bot.app import build_client
from bot.cli.subcommands import SUBCOMMANDS
from bot.config import Config
from bot.services.roll_log import LogExport as ExportRange
from bot.services.suggestions import PendingCommand
from bot.storage.marker import Marker
from bot.storage.queries.calls import GroupVerdict
from bot.storage.queries.delves import DelveSnapshot
from bot.storage.queries.fights import FightSnapshot
from bot.ui.actions import Action
from bot.ui.reply import Modal
from engine.gameplay.combat.combatants import Effect
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import FightState
from engine.gameplay.exploration.delve import Delve
from engine.gameplay.treasure.hoard import Hoard
from engine.models.sheet import Sheet
from engine.models.sheet_undo import FieldChange
from engine.packs.schema.pack import Pack
from engine.roll_log.export_parser import ExportDocument, ExportedRoll
from engine.roll_log.roll_types import ROLL_TYPES_BY_NAME
from engine.rules.house_rules import HouseRules
from engine.rules.mechanics import ATTACK_RULES, CHECK_RULES
from engine.rules.requests import CheckRequest
from engine.tables.table import Table
from tests.conftest import FIXTURES_DIRECTORY

SNAPSHOT_PATH = FIXTURES_DIRECTORY / "stable-names.json"
STORED_TYPES = {
    "call request": CheckRequest,
    "call verdict": GroupVerdict,
    "delve": Delve,
    "delve undo": DelveSnapshot,
    "effect": Effect,
    "fight": FightState,
    "fight event": FightEvent,
    "fight undo": FightSnapshot,
    "hoard": Hoard,
    "log export": ExportDocument,
    "log export roll": ExportedRoll,
    "marker": Marker,
    "pack": Pack,
    "sheet": Sheet,
    "table": Table,
    **{f"{name} roll": roll_type.inputs_type for name, roll_type in ROLL_TYPES_BY_NAME.items()},
}
SCHEMA_KEYWORDS = ("type", "default", "enum", "const", "required")


def describe_schema(schema, definitions, enclosing_references=()):
    """Return the shape of a JSON schema, without the class names and docstrings that are free to change."""
    if not isinstance(schema, dict):
        return schema
    shape = {keyword: schema[keyword] for keyword in SCHEMA_KEYWORDS if keyword in schema}
    if reference := schema.get("$ref"):
        if reference in enclosing_references:
            return "recursive"
        definition = definitions[reference.rpartition("/")[2]]
        return describe_schema(definition, definitions, (*enclosing_references, reference)) | shape

    def describe_child(child):
        return describe_schema(child, definitions, enclosing_references)

    for keyword in schema.keys() & {"items", "additionalProperties"}:
        shape[keyword] = describe_child(schema[keyword])
    for keyword in schema.keys() & {"anyOf", "prefixItems"}:
        shape[keyword] = list(map(describe_child, schema[keyword]))
    for keyword in schema.keys() & {"properties", "patternProperties"}:
        shape[keyword] = {name: describe_child(child) for name, child in schema[keyword].items()}
    return shape


async def build_snapshot():
    """Return every stable name, by subject."""
    snapshot = {}
    for name, stored_type in STORED_TYPES.items():
        schema = TypeAdapter(stored_type).json_schema()
        snapshot[name] = describe_schema(schema, schema.get("$defs", {}))
    client = await build_client(database=None)
    commands = [command for command in client.tree.walk_commands() if isinstance(command, app_commands.Command)]
    return snapshot | {
        "slash commands": {
            command.qualified_name: [option.display_name for option in command.parameters] for command in commands
        },
        "subcommands": {
            name: [argument for argument, _ in subcommand.arguments] for name, subcommand in SUBCOMMANDS.items()
        },
        "actions": sorted(Action),
        "settings": list(Config.model_fields),
        "house rules": HouseRules().stored_fields,
        "rules": [list(CHECK_RULES), list(ATTACK_RULES)],
        "suggestion draft": list(PendingCommand._fields),
        "log export draft": list(ExportRange._fields),
        "modal draft": list(Modal._fields),
        "sheet undo": list(FieldChange._fields),
    }


@pytest.fixture(scope="module")
def snapshot():
    return json.loads(json.dumps(asyncio.run(build_snapshot())))


@pytest.mark.parametrize("subject", json.loads(SNAPSHOT_PATH.read_text("utf-8")))
def test_no_stable_name_has_changed(snapshot, subject):
    assert snapshot[subject] == json.loads(SNAPSHOT_PATH.read_text("utf-8"))[subject], __doc__


if __name__ == "__main__":
    SNAPSHOT_PATH.write_text(json.dumps(asyncio.run(build_snapshot()), indent=1, sort_keys=True) + "\n", "utf-8")
