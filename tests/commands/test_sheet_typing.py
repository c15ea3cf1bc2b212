"""Test that input to `/sheet create`, `/sheet set` and the edit modal is parsed or rejected with suggestions."""

import re

import pytest

from bot.ui import sheets as words
from bot.ui.actions import Action
from bot.ui.reply import Modal
from engine.parsing.sheet_text.writer import to_text


def extract_suggestions(result):
    """Assert that `result` is an error, and return the suggestions that it quotes in backticks."""
    assert result.error_text
    return re.findall(r"`([^`]+)`", result.markdown)


async def test_stats_in_the_name_option_are_stats(newcomer):
    for input_text, expected_title, *expected in [
        ("Lu S17 I8 W10 D7 C15 Ch6", "Lu", "STR 17", "INT 8", "WIS 10", "DEX 7", "CON 15", "CHA 6"),
        ("Kit, Fighter, STR 17", "Kit · Fighter 1", "STR 17"),
        ("Tam class Thief", "Tam · Thief 1"),
        ("Pip thief 2", "Pip · Thief 2"),
        ("Gus sword 1d8, hp 5", "Gus", "sword 1d8", "HP 5/5"),
        ("Eda max hp 5", "Eda", "HP 5/5"),
    ]:
        card = await newcomer("sheet create", input_text)
        assert card.text.splitlines()[0] == expected_title and card.assert_contains(*expected)
        # missing scores are rolled only if a class is given
        assert ("·" in expected_title) or "scores, in order" not in card


async def test_npc_in_the_name_option_hides_the_character(gm, brynn):
    for input_text, name, expected in [
        ("Troll npc, HP 30, AC 4", "Troll", "AC 4"),
        ("Wight, npc, HP 13", "Wight", "HP 13/13"),
        ("Ghoul npc:true HP 9", "Ghoul", "HP 9/9"),
        ("Ogre npc", "Ogre", "scores, in order"),
    ]:
        card = await gm("sheet create", input_text)
        assert card.is_ephemeral and card.text.startswith(f"{name} · NPC") and expected in card
        assert name not in await brynn("party show")
    assert (await gm("sheet create", "Imp npc", stats="hp 3")).assert_contains("Imp · NPC", "HP 3/3")
    assert "GM" in (await brynn("sheet create", "Spy npc")).error_text


async def test_doubt_about_the_name_saves_nothing_and_offers_spellings(newcomer):
    unlabelled_score_suggestions = extract_suggestions(await newcomer("sheet create", "Ned 17 8 10 7 15 6"))
    missing_name_suggestions = extract_suggestions(await newcomer("sheet create", "STR 17 INT 8"))
    assert "no character" in (await newcomer("sheet list")).error_text
    assert (await newcomer("sheet create", unlabelled_score_suggestions[0])).assert_contains(
        "Ned", "STR 17", "INT 8", "CHA 6"
    )
    assert (await newcomer("sheet create", missing_name_suggestions[0])).assert_contains("Unnamed", "STR 17", "INT 8")
    assert (await newcomer("sheet create", missing_name_suggestions[1])).text.startswith("STR 17 INT 8\n")


async def test_a_typo_in_npc_is_asked_about(gm, brynn):
    npc_suggestion, _ = extract_suggestions(await gm("sheet create", "Ogre npv, hp 19"))
    assert (await gm("sheet create", npc_suggestion)).assert_contains("Ogre · NPC", "HP 19")
    assert "npv" in (await gm("sheet import", ("a.txt", b"STR 9"), name="Imp npv")).error_text
    assert "Ogre" not in await brynn("party show")


async def test_an_offered_spelling_keeps_the_rest_of_what_was_typed(brynn):
    score_suggestion, skill_suggestion = extract_suggestions(await brynn("sheet set", "hp 4, dxe 15"))
    assert (await brynn("sheet set", score_suggestion)).assert_contains("HP 4/13", "DEX 15")
    assert "skill dxe 15" in await brynn("sheet set", skill_suggestion)


async def test_quotes_from_a_phone(brynn):
    await brynn("sheet set", "skill “Stone lore” 14")
    assert "· Stone lore 14" in await brynn("sheet show")


async def test_a_magic_weapon_has_its_plus_in_its_name(brynn):
    await brynn("sheet set", "sword +1 1d8+1")
    assert (await brynn("sheet show")).assert_contains("sword 1d8", "sword +1 1d8+1")
    modal_result = await brynn("sheet edit")
    assert "Nothing changed" in await brynn.submit_modal(modal_result, modal_result.modal_text)


async def test_a_new_note_joins_the_old_ones(brynn):
    await brynn("sheet set", "notes: Owes the guild.")
    await brynn("sheet set", "notes: 5 torches")
    assert (await brynn("sheet edit")).modal_notes == "Owes the guild.\n5 torches"
    await brynn("sheet set", "remove notes, notes: Debt paid.")
    assert (await brynn("sheet edit")).modal_notes == "Debt paid."


async def test_notes_have_their_own_field(brynn):
    await brynn("sheet set", "notes: Owes the guild.")
    modal_result = await brynn("sheet edit")
    assert "guild" not in modal_result.modal_text and "save poison" in modal_result.modal_text
    assert "weapon bow 1d6 missile" in await brynn.submit_modal(modal_result, f"{modal_result.modal_text}\nbow 1d6")
    modal_result = await brynn("sheet edit")
    assert modal_result.modal_notes == "Owes the guild."
    error_result = await brynn.submit_modal(modal_result, "str 90", notes="axe 1d6\nnpc")
    reopened_modal = await brynn.click_button(error_result, "Fix it")
    assert (reopened_modal.modal_text, reopened_modal.modal_notes) == ("str 90", "axe 1d6\nnpc")
    await brynn.submit_modal(reopened_modal, modal_result.modal_text, notes="")
    assert (await brynn("sheet edit")).modal_notes == ""


@pytest.fixture
def single_input_modal(monkeypatch):
    """Replace the edit modal with the first release's, which has one text input."""

    def build_single_input_modal(sheet, house_rules):
        return Modal("Edit", Action.SHEET_EDITED, 0, "Sheet", to_text(sheet).replace("save poison", "save death"))

    monkeypatch.setattr(words, "build_edit_modal", build_single_input_modal)


async def test_a_modal_with_one_field_loses_nothing(brynn, single_input_modal):
    await brynn("sheet set", "notes: Owes the guild.\nFears geese.")
    modal_result = await brynn("sheet edit")
    assert "Nothing changed" in await brynn.submit_modal(modal_result, modal_result.modal_text)
    modal_result = await brynn("sheet edit")
    assert (
        "under the notes" in (await brynn.submit_modal(modal_result, f"{modal_result.modal_text}\nbow 1d6")).error_text
    )


async def test_an_npc_stays_one_when_its_form_is_retyped(gm, brynn):
    await gm("sheet create", "Ogre hp 19 npc")
    await gm.submit_modal(await gm("sheet edit", "Ogre"), "name: Ogre\nhp 20")
    assert (await gm("sheet show", "Ogre")).assert_contains("NPC", "HP 20/20")
    assert "No character" in (await brynn("sheet show", "Ogre")).error_text
    await gm.submit_modal(await gm("sheet edit", "Ogre"), "hp 20\nnot npc")
    assert "NPC" not in await gm("sheet show", "Ogre")


async def test_a_number_before_its_label_never_joins_the_name(newcomer):
    for input_text in ("Jo 12hp ac5", "Ox 6hp str 12"):
        assert (await newcomer("sheet create", input_text)).error_text
