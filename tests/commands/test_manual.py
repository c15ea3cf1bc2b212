"""Run the manual's examples through the real commands. `manual.py` defines the format of a worked example.

Each page gets a new server. Its worked examples run first. Then every inline `/command` in its text is sent, unless it
lacks a required option. None may be rejected, unless its next table cell begins with "Refused".
"""

import re
from pathlib import Path

import pytest

from tests.commands.manual import EXAMPLE_BLOCK_PATTERN, ExampleRunner, QueuedDice, has_error_message

PROJECT_ROOT = Path(__file__).parents[2]
PAGES_WITH_WORKED_EXAMPLES = ["evening", "players", "gm", "characters", "fights", "delves", "play-by-post"]
PAGES_WITH_WORKED_EXAMPLES += ["rules", "notation", "sheets", "tables", "monsters"]
PAGES = {
    name: (PROJECT_ROOT / f"docs/{name}.md").read_text("utf-8")
    for name in [*PAGES_WITH_WORKED_EXAMPLES, "packs", "setup"]
}
PAGES["README"] = (PROJECT_ROOT / "README.md").read_text("utf-8")
INLINE_COMMAND_PATTERN = re.compile(r"`(/[a-z][^`]*)`( \| Refused)?")

SKIPPED_COMMANDS = {
    *("/gear buy", "/odds fight", "/settings gm_role"),  # incomplete commands
    *("/game use Heath", "/check save"),  # test_packs.py uploads their packs
}
# Setup steps to run before an inline example, by page. The GM sends commands until a step names another member.
SETUP_STEPS = {
    "README": {"/check str dc:2": ["Bree: /sheet create Bree"]},
    "setup": {"/check str": ["Bree: /sheet create Bree"]},
    "evening": {"/gear take gem worth 50 gp": ["Bree"], "/xp banked": ["GM: /treasure 10 gp", "GM taps Share out"]},
    "players": {
        "/sheet create Bree": ["Wat: /sheet create Wat", "Brynn: /sheet create Hob fighter, retainer"],
        "/sheet show": ["Brynn taps Thief"],
        "/check str dc:2": ["Brynn: /sheet set hp 9, stealth dex expert, bow 1d6"],
        "/check dex carry": ["Brynn: /check str"],
    },
    "gm": {"/attack Brynn 1d8": ["Brynn: /sheet create Brynn, fighter", "GM"]},
    "characters": {
        "/gear +120 gp, 2 rubies": ["Bree: /sheet set elf 5, 500 gp, gear: sword x2, spear +1, 6 torches"],
        "/gear drop all torches": ["Bree: /gear +6 torches"],
        "/cast cure light Aldo": ["Aldo: /sheet create Aldo, cleric 6"],
        "/xp 1400": ["GM: /treasure 10 gp", "GM taps Share out"],
        "/sheet create Hob fighter, retainer": ["Bree: /sheet delete Hob"],
        "/hp -1d6 party": ["GM"],
    },
    "fights": {
        "/sheet set dead character:Pip": ["Pip: /sheet create Pip", "GM"],
        "/fight 2 wolves": ["Hob: /sheet create Hob, fighter", "GM taps End", "GM: /fight 6 goblins; ogre"],
        "/attack goblin 3 bow +1": ["Bree: /sheet set bow 1d6"],
        "/attack Aldo bite character:Wolf 2": ["GM"],
        "/cast magic missile ogre": ["GM: /hp =30 ogre", "Cyn: /sheet create Cyn, magic-user 5"],
        "/turn skeletons": ["GM: /fight 9 skeletons", "Aldo: /sheet set cleric 1"],
        "/cast sleep goblins": ["GM: /fight 6 goblins", "Cyn"],
        "/call save breath damage 3d6": ["GM"],
        "/effect goblins 1-4 asleep": ["GM taps End", "GM: /fight 6 goblins", "GM: /effect Aldo poisoned"],
    },
    "delves": {
        "/gear light lantern": ["Aldo: /gear +1 lantern, 1 oil"],
        "/settings rest_penalty:False": ["GM"],
        "/gear take gem worth 50 gp": ["Aldo"],
        "/treasure C": ["GM"],
    },
    "sheets": {
        "/sheet edit": ["GM: /sheet create Maud"],
        "/sheet restore Brynn": ["GM: /sheet create Brynn", "GM: /sheet delete Brynn"],
    },
    "tables": {
        "/table roll reaction cha": ["GM: /sheet create Maud"],
        "/table roll dungeon level 2": ["GM: /table add Dungeon entries:d2,Level 1,Level 2\n1,Rat,Ghoul\n2,Bat,Wight"],
    },
}


@pytest.fixture
def dice_factory():
    """Override the dice factory with `QueuedDice`, so that every roll is deterministic."""
    return QueuedDice()


@pytest.fixture(autouse=True)
def short_simulation(monkeypatch):
    """Reduce the run count of `/odds fight`, which would otherwise take seconds."""
    monkeypatch.setattr("engine.gameplay.combat.simulation.MIN_RUN_COUNT", 10)
    monkeypatch.setattr("engine.gameplay.combat.simulation._TARGET_WORK_UNITS", 0)


@pytest.mark.parametrize("page", PAGES)
async def test_a_pages_examples_work(server, page):
    runner, text, setup_steps = ExampleRunner(server), PAGES[page], SETUP_STEPS.get(page, {})
    blocks = EXAMPLE_BLOCK_PATTERN.findall(text)
    inline_commands = {
        input_text: error_marker
        for input_text, error_marker in INLINE_COMMAND_PATTERN.findall(text)
        if input_text not in SKIPPED_COMMANDS and runner.has_required_options(input_text)
    }
    assert blocks if page in PAGES_WITH_WORKED_EXAMPLES else inline_commands, "found no examples"
    assert len(blocks) == len(re.findall(r"(```|<!--) *play", text)), "a block is badly fenced"
    assert setup_steps.keys() <= inline_commands.keys(), "SETUP_STEPS names an example that is not found"

    for dice, block in blocks:
        await runner.run_example(dice, block)

    member_name = "GM"
    for input_text, expects_error in inline_commands.items():
        for step in setup_steps.get(input_text, []):
            member_name = re.match(r"\w+", step)[0]
            assert step == member_name or not has_error_message(await runner.run_step(step)), step
        result = await runner.send_command(member_name, input_text)
        assert has_error_message(result.messages) == bool(expects_error), f"{member_name}: {input_text}\n{result.text}"
