"""Test each kind of roll through its command, the log, replay, rendering and `/forget`."""

import json

import pytest

from bot.ui.results import RENDERERS
from engine.roll_log.roll_types import ROLL_TYPES_BY_NAME
from engine.roll_log.verification import verify_export

COMMANDS_BY_KIND = {
    "check": ("check", "str 2 # zebra"),
    "contest": ("contest", "str vs 14 # zebra"),
    "attack": ("attack", "9 +9 # zebra"),
    "hp": ("hp", "-1d6 # zebra"),
    "table": ("table roll", "reaction +1"),
    "dice": ("roll", "2d6+str # zebra"),
}


def test_every_kind_is_walked_and_can_be_worded():
    assert COMMANDS_BY_KIND.keys() == ROLL_TYPES_BY_NAME.keys()
    assert len(RENDERERS) == len(ROLL_TYPES_BY_NAME)


@pytest.mark.parametrize("kind", ROLL_TYPES_BY_NAME)
async def test_a_roll_is_logged_replayed_shown_and_forgotten(gm, brynn, kind):
    roll_result = await brynn(*COMMANDS_BY_KIND[kind])
    await brynn("sheet set", "str 3, hp 2/2")
    assert roll_result.markdown in (await brynn("log recent")).markdown
    assert "Brynn" in await gm("log luck")

    await brynn.click_button(await brynn("forget"), "Delete my data")
    await gm("log reveal")
    ((_, export),), recent = (await gm("log export", hidden=True)).files, await gm("log recent")
    assert [roll["kind"] for roll in json.loads(export)["rolls"]] == [kind]
    assert verify_export(export).proven_count == 1
    assert "Someone" in recent
    for personal_data in ("Brynn", "zebra", str(brynn.actor.id)):
        assert personal_data not in recent and personal_data not in export.decode()


@pytest.mark.parametrize("kind", sorted(ROLL_TYPES_BY_NAME.keys() - {"hp"}))
async def test_a_blind_roll_gives_away_no_number_until_it_is_revealed(gm, brynn, kind):
    blind_result = await brynn(*COMMANDS_BY_KIND[kind], show="blind")
    assert not any(map(str.isdigit, blind_result.text))
    peek_result = await gm.click_button(blind_result, "Peek")
    await gm.click_button(blind_result, "Reveal")
    assert peek_result.markdown in blind_result.markdown
