"""Test `/call`, the group check."""

import pytest

HIGH_FACES, LOW_FACES = [6, 6, 6], [1, 1, 1]


async def test_one_message_gathers_the_party_and_gives_the_joint_verdict(gm, brynn, wat, ysolde):
    call = await gm("call", "dex # the bridge", needs="half")
    assert call.assert_contains("DEX", "the bridge", "Waiting for Brynn, Wat, Ysolde") and not call.is_ephemeral
    await brynn.click_button(call, "Roll", faces=LOW_FACES)
    assert call.assert_contains("Failure by 4", "[1, 1, 1]", "Waiting for Wat, Ysolde")
    await wat.click_button(call, "Roll", faces=HIGH_FACES)
    await ysolde.click_button(call, "Roll", faces=HIGH_FACES)
    assert call.assert_contains("The group succeeds", "2 of 3", "81%") and "Waiting" not in call


@pytest.mark.parametrize(("needs", "expected_verdict"), [("all", "fails"), ("any", "succeeds"), ("half", "succeeds")])
async def test_what_the_group_needs(gm, brynn, wat, needs, expected_verdict):
    call = await gm("call", f"wis needs {needs}")
    await gm.click_button(call, "Roll the rest", faces=HIGH_FACES + LOW_FACES)
    assert f"The group {expected_verdict}" in call


async def test_skills_and_saves_are_rolled_from_each_sheet(gm, brynn, wat):
    listen_call = await gm("call", "listen")
    await gm.click_button(listen_call, "Roll the rest", faces=[2, 2])
    assert listen_call.assert_contains("Failure by 1", "17%", "33%") and "The group" not in listen_call
    save_call = await gm("call", "save poison", dc="1")
    await gm.click_button(save_call, "Roll the rest", faces=[15, 15])
    assert save_call.assert_contains("Success by 2", "Success by 1")


async def test_a_second_click_rolls_nothing(gm, brynn, wat):
    await wat("hp", "=0")  # Wat is skipped at 0 HP, so the card keeps its Roll the rest button.
    call = await gm("call", "str")
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    assert "already rolled" in (await brynn.click_button(call, "Roll")).ephemeral_text
    assert "nobody left" in (await gm.click_button(call, "Roll the rest")).ephemeral_text
    assert (await brynn("log recent")).text.count("Brynn") == 1


async def test_a_click_rolls_retainers_too_but_not_the_fallen(gm, brynn):
    await brynn("sheet create", "Dobbs", stats="str 9")
    await brynn("sheet create", "Fallen", stats="str 9, hp 0/4")
    call = await gm("call", "str")
    assert "0 HP" in (await brynn.click_button(call, "Roll", faces=HIGH_FACES + LOW_FACES)).ephemeral_text
    assert call.assert_contains("Success by 5", "Dobbs", "Failure by 3", "0 HP: Fallen")


async def test_those_who_cannot_roll_are_told_how_to_join_in(gm, brynn, wat, newcomer):
    call = await gm("call", "climb")
    assert "/sheet create" in (await newcomer.click_button(call, "Roll")).error_text
    assert "/sheet set climb" in (await brynn.click_button(call, "Roll")).ephemeral_text
    assert "Roll the rest" in (await gm.click_button(call, "Roll")).error_text
    await newcomer("sheet create", "Olga", stats="climb 50%")
    await newcomer.click_button(call, "Roll", faces=[45])
    assert call.assert_contains("Olga", "Success by 5")


async def test_who_narrows_the_call_and_pings_only_them(gm, brynn, wat, ysolde):
    call = await gm("call", "dex", who=f"{brynn.mention} and {wat.mention}")
    assert {user.id for user in call.messages[0].message.mentions} == {brynn.actor.id, wat.actor.id}
    assert "Ysolde" not in call
    assert "only for the members" in (await ysolde.click_button(call, "Roll")).error_text


async def test_who_waits_for_a_member_who_has_not_played_here_yet(server, gm, brynn, wat):
    other_channel = server.create_channel()
    await brynn.with_channel(other_channel)("check", "str")
    call = await gm.with_channel(other_channel)("call", "str needs all", who=brynn.mention + wat.mention)
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    assert "Waiting for Wat" in call and "The group" not in call
    await gm.click_button(call, "Roll the rest", faces=LOW_FACES)
    assert "The group fails" in call


async def test_a_mistaken_call_is_refused_before_it_is_posted(gm, brynn, wat):
    for phrase, options, expected_error in [
        ("stelth", {}, "Did you mean stealth?"),
        ("save", {}, "save poison"),
        ("climb target 23", {"rule": "break21"}, "Give a DC"),
        ("dex target 23", {}, "break21"),
        ("dex carry", {}, "carry"),
        ("dex", {"who": "Zed"}, "type @"),
        ("dex", {"who": "<@&1>"}, "type @"),
        ("dex", {"who": "<@9999999999999999999>"}, "type @"),
        ("dex", {"who": " ".join(f"<@{user_id}>" for user_id in range(1, 52))}, "at most 50"),
        ("dex needs all", {"needs": "any"}, "twice"),
    ]:
        assert expected_error in (await gm("call", phrase, **options)).error_text


async def test_closing_counts_those_who_did_not_roll(gm, brynn, wat):
    call = await gm("call", "str")
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    await gm.click_button(call, "Close")
    assert call.assert_contains("Closed", "1 did not roll", "Success by 5") and not call.button_labels


async def test_later_changes_to_a_sheet_or_the_rule_change_nothing(gm, brynn, wat):
    call = await gm("call", "str")
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    await brynn("sheet set", "str 3")
    await gm("settings", "d20")
    await wat.click_button(call, "Roll", faces=LOW_FACES)
    assert call.assert_contains("STR 17", "Success by 5", "Failure by 3")


async def test_a_blind_call_looks_the_same_whatever_is_rolled(gm, brynn):
    calls = [await gm("call", f"str {dc} blind needs all") for dc in (0, 3)]
    for call, faces in zip(calls, (HIGH_FACES, LOW_FACES), strict=True):
        assert not (await brynn.click_button(call, "Roll", faces=faces)).ephemeral_text
    passing_call, failing_call = calls
    assert (passing_call.markdown, passing_call.button_labels) == (failing_call.markdown, failing_call.button_labels)
    assert (
        passing_call.public_message.components[0]["accent_color"]
        == failing_call.public_message.components[0]["accent_color"]
    )
    assert "Success" not in await brynn.click_button(passing_call, "Roll")
    assert "Only a GM" in (await brynn.click_button(passing_call, "Peek")).error_text
    assert "Success by 5" in (await gm.click_button(passing_call, "Peek")).ephemeral_text
    await gm.click_button(failing_call, "Reveal")
    assert failing_call.assert_contains("Failure by 4", "The group fails") and "Success" not in passing_call


async def test_a_secret_call_shows_each_player_their_own(gm, brynn, wat):
    call = await gm("call", "str", show="secret")
    assert "Success · 3d6 [6, 6, 6]" in (await brynn.click_button(call, "Roll", faces=HIGH_FACES)).ephemeral_text
    assert "not rolled" in (await wat.click_button(call, "Peek")).ephemeral_text
    await gm.click_button(call, "Roll the rest", faces=LOW_FACES)
    peek_result = await wat.click_button(call, "Peek")
    assert "Failure · 3d6" in peek_result.ephemeral_text and "Brynn" not in peek_result
    assert (await gm.click_button(call, "Peek")).assert_contains("Success by 5", "Failure by 3")
    assert "Success" not in call


async def test_every_result_of_a_hundred_can_be_read(gm):
    names = [f"Man-at-arms of the watch {number:03}" for number in range(100)]
    csv_text = "\n".join(["Name,STR,DEX", *(f"{name},10,10" for name in names)])
    await gm.click_button(await gm.submit_modal(await gm("sheet import"), csv_text), "Save")
    call = await gm("call", "str needs half")
    await gm.click_button(call, "Roll the rest")
    assert "of 100" in call
    all_results = await gm.click_button(call, "All results")
    assert all_results.is_ephemeral and all_results.assert_contains(*names)


async def test_buttons_work_after_a_restart_and_three_days_later(server, gm, brynn, wat):
    call, challenge = await gm("call", "str"), await brynn("contest", "str", opponent=wat)
    modal_result = await wat("sheet edit")
    await server.restart()
    assert "DEX 17" in await wat.submit_modal(modal_result, modal_result.modal_text.replace("DEX 16", "DEX 17"))
    await server.env.advance_time(3 * 24 * 60 * 60)
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    await wat.click_button(challenge, "Roll", faces=HIGH_FACES + LOW_FACES)
    assert "Success by 5" in call and "Brynn wins" in challenge


async def test_a_deleted_message_closes_the_call_and_loses_no_result(server, gm, brynn, wat, caplog):
    call = await gm("call", "str")
    server.env.inject_error("POST", "/interactions/*/callback", status=404, code=10008)
    [message] = (await brynn.click_button(call, "Roll", faces=HIGH_FACES)).messages
    assert message.ephemeral and "deleted" in message.content and "Success by 5" in message.content
    assert "closed" in (await wat.click_button(call, "Roll")).ephemeral_text
    assert "10008" in caplog.text
    caplog.clear()


async def test_a_number_in_the_call_is_for_those_without_one(gm, wat, newcomer):
    await newcomer("sheet create", "Pip str 9")
    call = await gm("call", "listen 1in6")
    await gm.click_button(call, "Roll the rest", faces=[2, 2])
    assert call.assert_contains("Pip · Failure by 1", "Wat · Success, only just")
    call = await gm("call", "save poison score 16")
    await gm.click_button(call, "Roll the rest", faces=[14, 14])
    assert call.assert_contains("Pip · Failure by 2", "Wat · Success by 1")


async def test_a_member_called_on_with_no_sheet_holds_up_the_verdict(gm, brynn, newcomer):
    call = await gm("call", "str", needs="all", who=f"{brynn.mention} {newcomer.mention}")
    await brynn.click_button(call, "Roll")
    assert "1 member with no sheet" in call and "The group" not in call
    await gm.click_button(call, "Close")
    assert "The group succeeds" in call


async def test_once_everyone_has_rolled_only_a_latecomer_can(gm, brynn, newcomer):
    call = await gm("call", "str")
    await brynn.click_button(call, "Roll", faces=[3, 3, 3])
    assert call.button_labels == ["Roll", "Close"]
    await newcomer("sheet create", "Pip", stats="str 9")
    await newcomer.click_button(call, "Roll", faces=[3, 3, 3])
    assert "Pip" in call


async def test_undoing_a_calls_damage_says_what_it_left(gm, brynn):
    call = await gm("call", "save breath damage 4")
    await brynn.click_button(call, "Roll", faces=[1])
    await brynn("sheet set", "hp 5/13")
    assert "Brynn's hit points have changed since" in (await gm.click_button(call, "Undo")).ephemeral_text


async def test_a_call_with_no_dc_says_what_passes(gm, brynn):
    assert "To pass: a total of 0 or more" in await gm("call", "dex")
    for input_text in ("dex 1", "listen", "save poison"):
        assert "To pass" not in await gm("call", input_text)
    blind_call = await gm("call", "dex blind")
    assert "To pass" not in blind_call and "What you typed stays private" in blind_call.ephemeral_text
    assert "To pass" in await gm.click_button(blind_call, "Peek")
