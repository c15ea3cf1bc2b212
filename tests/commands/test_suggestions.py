"""Test the suggestion buttons under an error message."""

from bot.services import tables
from bot.ui import suggestions
from bot.ui.markdown import Markdown
from bot.ui.reply import Reply
from engine.errors import Refusal


async def test_a_click_rolls_in_the_open_and_takes_the_buttons_away(brynn):
    error_result = await brynn("roll", "3f6 # Gold")
    assert error_result.error_text and error_result.button_labels == ["3d6 # Gold"]
    roll_result = await brynn.click_button(error_result, "3d6 # Gold", faces=[1, 2, 3])
    assert not roll_result.is_ephemeral and roll_result.assert_contains("Brynn", "Gold", "= 6")
    assert "Read as 3d6 # Gold" in error_result and not error_result.button_labels


async def test_two_clicks_roll_once(gm, brynn, monkeypatch):
    error_result = await brynn("roll", "2d6r2")
    # Simulate a second click that is sent before the first has removed the buttons.
    monkeypatch.setattr(suggestions, "render_chosen_suggestion", lambda _: Reply(Markdown(t"Read."), private=True))
    assert "= 7" in await brynn.click_button(error_result, "2d6ro2", faces=[3, 4])
    for label in error_result.button_labels:
        assert "already" in (await brynn.click_button(error_result, label)).error_text
    assert (await brynn("log recent")).text.count("Brynn") == 1


async def test_a_click_keeps_the_other_options(brynn, wat):
    secret_roll = await brynn.click_button(await brynn("roll", "3f6", show="secret"), "3d6", faces=[1, 2, 3])
    assert secret_roll.is_ephemeral and "= 6" in secret_roll
    blind_check = await brynn.click_button(await brynn("check", "str hard", bonus=1, show="blind"), "str dc 2")
    assert "Rolled blind" in blind_check and "Success" not in blind_check and "Failure" not in blind_check
    challenge = await brynn.click_button(await brynn("contest", "srt", opponent=wat), "str")
    assert "wins" in (await wat.click_button(challenge, "Roll", faces=[6, 6, 6, 1, 1, 1])).text + challenge.text


async def test_a_click_is_for_the_character_that_asked_even_after_a_restart(server, brynn):
    error_result = await brynn("roll", "1d8+srt")
    await brynn("sheet create", "Hob", stats="str 3")
    await server.restart()
    assert (await brynn.click_button(error_result, "1d8+str", faces=[5])).assert_contains("Brynn", "= 7")


async def test_a_click_never_passes_to_another_character(brynn, newcomer):
    error_result, sheetless_error = await brynn("hp", "4"), await newcomer("roll", "3f6")
    await brynn("sheet create", "Hob", stats="hp 9")
    await brynn("sheet delete", "Brynn")
    assert "deleted" in await brynn.click_button(error_result, "-4")
    assert "HP 9/9" in await brynn("sheet show")
    await newcomer("sheet create", "Olga", stats="str 9")
    assert "Olga" not in await newcomer.click_button(sheetless_error, "3d6")


async def test_a_call_made_by_a_click_fills_in(gm, brynn):
    call = await gm.click_button(await gm("call", "dex half", who=brynn.mention), "dex needs half")
    await brynn.click_button(call, "Roll", faces=[6, 6, 6])
    assert not call.is_ephemeral and "Waiting" not in call


async def test_a_click_needs_the_commands_rights(server, gm, brynn):
    role = server.guild.create_role("Referee")
    referee = server.add_member("Referee", role)
    await gm("settings", gm_role=role)
    error_result = await referee("call", "dex half")
    await gm("settings", no_gm_role=True)
    click_result = await referee.click_button(error_result, "dex needs half")
    assert click_result.is_ephemeral and "Only a GM" in click_result


async def test_a_suggestion_can_be_for_another_option(gm, brynn):
    assert "Brynn" in await gm.click_button(await gm("check", "str", character="Brnyn"), "Brynn")
    assert "DC 2" in await brynn.click_button(await brynn("check", "str", dc="goood"), "good")


async def test_any_command_can_offer_suggestions_and_keeps_its_file(gm, monkeypatch):
    def require_table_slot(_ctx, name):
        if name == "Lot":
            raise Refusal(t"Which?", suggestions=["Loot"])

    monkeypatch.setattr(tables, "require_table_slot", require_table_slot)
    error_result = await gm("table add", "Lot", file=("loot.txt", b"copper\ngold"))
    assert (await gm.click_button(error_result, "Loot")).assert_contains("Loot", "gold")


async def test_buttons_outside_a_server(brynn):
    dm_member = brynn.in_dm
    error_result = await dm_member("roll", "2f1 hidden")
    assert error_result.button_labels == ["2d1 secret"]
    assert "= 2" in await dm_member.click_button(error_result, "2d1 secret")


async def test_long_suggestions_are_numbered(brynn):
    error_result = await brynn("roll", f"1d6 # {'very ' * 30}secret")
    assert [label[:3] for label in error_result.button_labels] == ["1: ", "2: "]
    assert (await brynn.click_button(error_result, error_result.button_labels[0])).is_ephemeral


async def test_a_question_about_a_tables_dice_is_answered_with_a_click(gm):
    entries = "\n".join(f"{number},entry {number}" for number in range(1, 9)).encode()
    error_result = await gm("table add", "Rats", file=("rats.csv", entries), dice="d6")
    assert error_result.button_labels == ["1d8", "1d6+mod"]
    assert "Added Rats · 1d8" in await gm.click_button(error_result, "1d8")


async def test_a_question_about_a_new_sheet_is_answered_with_a_click(newcomer):
    error_result = await newcomer("sheet create", "Ned 17 8 10 7 15 6")
    assert (await newcomer.click_button(error_result, error_result.button_labels[0])).assert_contains(
        "Ned", "STR 17", "INT 8"
    )
