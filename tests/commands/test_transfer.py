"""Test `/sheet import` and `/sheet export`."""

import csv
import io

import pytest

PARTY_CSV = "Name,Class,STR,DEX,HP,AC\nBrynn,Fighter,12,7,9,3\nOlga,Cleric,10,11,6,5\n"


async def import_text(member, text, **options):
    """Submit `text` in the modal of `/sheet import`, and return the response."""
    return await member.submit_modal(await member("sheet import", **options), text)


@pytest.mark.real_worker
async def test_a_file_is_previewed_and_saved_on_a_click(gm):
    preview = await gm("sheet import", ("party.csv", PARTY_CSV.encode()))
    assert (
        preview.is_ephemeral
        and preview.assert_contains("2 characters", "Brynn", "Olga")
        and preview.button_labels == ["Save", "Cancel"]
    )
    assert "Nobody" in (await gm("party show")).error_text
    await gm.click_button(preview, "Save")
    assert preview.assert_contains("Saved: Brynn, Olga", "/sheet give") and not preview.button_labels
    assert (await gm("party show")).assert_contains("Brynn", "Olga")


async def test_a_paste_shows_what_was_left_out(brynn):
    preview = await import_text(brynn, "Name: Olga\nSTR 10 DEX 11\nAlignment: Lawful")
    assert preview.assert_contains("Olga", "STR 10", "Left out", "Lawful")
    assert "You now play" in await brynn.click_button(preview, "Save")
    assert "Olga" in await brynn("check", "str")


async def test_cancel_saves_nothing(newcomer):
    assert "Nothing was saved" in await newcomer.click_button(await import_text(newcomer, PARTY_CSV), "Cancel")
    assert "no character" in (await newcomer("sheet list")).error_text


async def test_a_sheet_with_no_name_takes_one(newcomer):
    assert "no name" in await import_text(newcomer, "STR 10 DEX 11")
    assert "Olga" in await import_text(newcomer, "STR 10 DEX 11", name="Olga")
    assert "one character" in (await import_text(newcomer, PARTY_CSV, name="Olga")).error_text


async def test_only_replace_overwrites(brynn):
    assert "Left as they were: Brynn" in await brynn.click_button(await import_text(brynn, PARTY_CSV), "Save")
    assert "STR 17" in await brynn("sheet show", "Brynn")
    preview = await import_text(brynn, PARTY_CSV)
    assert preview.button_labels == ["Replace", "Cancel"]
    await brynn.click_button(preview, "Replace")
    assert "STR 12" in await brynn("sheet show", "Brynn")


async def test_a_player_never_replaces_anothers_sheet_and_a_gm_may(gm, brynn, wat):
    assert "Replace" not in (await import_text(wat, PARTY_CSV)).button_labels
    await gm.click_button(await import_text(gm, PARTY_CSV), "Replace")
    assert "STR 12" in await brynn("check", "str")


async def test_nothing_is_half_imported(brynn):
    preview = await import_text(brynn, "Name,STR,DEX\nOlga,10,9\nBrynn,12,9")
    await brynn("hp", "-1")
    assert "in the meantime" in (await brynn.click_button(preview, "Replace")).error_text
    assert await brynn.get_autocomplete_choices("sheet show", "character") == ["Brynn"]


async def test_a_bad_paste_is_located_and_kept(newcomer):
    invalid_text = PARTY_CSV.replace("10,11", "10,110")
    error_result = await import_text(newcomer, invalid_text)
    assert "DEX" in error_result.error_text and "3" in error_result
    reopened_modal = await newcomer.click_button(error_result, "Fix it")
    assert reopened_modal.modal_text == invalid_text
    assert "Save" in (await newcomer.submit_modal(reopened_modal, PARTY_CSV)).button_labels
    assert "called Brynn" in (await import_text(newcomer, PARTY_CSV.replace("Olga", "BRYNN"))).error_text


async def test_a_file_that_is_no_sheet_is_refused(newcomer):
    for data, expected_error in [(bytes(range(256)), "not text"), (b"x" * 4_000_001, "limit")]:
        assert expected_error in (await newcomer("sheet import", ("sheet.txt", data))).error_text
    for empty_data in (b"", b"[]"):
        assert not (await newcomer("sheet import", ("sheet.json", empty_data))).button_labels


@pytest.mark.parametrize("export_format", ["json", "csv"])
async def test_an_export_imports_back_equal(server, wat, export_format):
    await wat("sheet set", "hp 2, notes: Owes 5 gp, “soon”")
    export = await wat("sheet export", format=export_format)
    assert export.is_ephemeral
    other_server_member = server.create_other_server().add_member(wat)
    await other_server_member.click_button(await other_server_member("sheet import", *export.files), "Save")
    assert (await other_server_member("sheet export")).files == (await wat("sheet export")).files


async def test_a_name_like_a_formula_is_text_in_csv_and_comes_back_the_same(server, gm):
    names = ["+1", "-Ulf", "=SUM(A1)", "@home"]
    for name in names:
        await gm("sheet create", name, stats="str 9")
    [file] = (await gm("sheet export", format="csv")).files
    _, *rows = csv.reader(io.StringIO(file[1].decode("utf-8-sig")))
    assert sorted(row[0] for row in rows) == [f"'{name}" for name in names]
    other_server_member = server.create_other_server().add_admin(gm)
    await other_server_member.click_button(await other_server_member("sheet import", file), "Save")
    assert sorted(await other_server_member.get_autocomplete_choices("sheet show", "character")) == names


async def test_an_imported_npc_stays_hidden_even_when_replaced(gm, brynn):
    file = ("mayor.txt", b"Name: The Mayor\nSTR 17, HP 44")
    await gm.click_button(await gm("sheet import", file=file, npc=True), "Save")
    await gm("sheet use", "The Mayor")
    await gm.click_button(await gm("sheet import", file=file), "Replace")
    assert "No character" in (await brynn("sheet show", character="The Mayor")).error_text


async def test_the_preview_shows_damage_as_it_will_be_rolled(newcomer):
    preview = await import_text(newcomer, "STR 14\naxe (1d8+1)\nsling (1d4)")
    assert preview.assert_contains("axe 1d8+1 (1d8+2 with STR)", "sling 1d4 missile\n")


async def test_an_exported_party_with_namesakes_imports(server, gm, brynn, wat):
    await brynn("sheet create", "Hob str 5")
    await wat("sheet create", "Hob str 6")
    export = await gm("sheet export", format="csv")
    other_server_member = server.create_other_server().add_admin(gm)
    await other_server_member.click_button(await other_server_member("sheet import", *export.files), "Save")
    assert "STR 5" in await other_server_member("sheet show", "Hob") and "STR 6" in await other_server_member(
        "sheet show", "Hob 2"
    )
