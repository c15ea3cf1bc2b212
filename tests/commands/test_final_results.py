"""Test that a published result never changes and cannot be rerolled."""

import json

import pytest

HIGH_FACES, LOW_FACES = [6, 6, 6], [1, 1, 1]


async def test_a_verdict_stands_when_a_retainer_is_made_or_someone_is_healed(gm, brynn, wat, ysolde):
    await ysolde("hp", "=0")
    call = await gm("call", "str needs half")
    await gm.click_button(call, "Roll the rest", faces=LOW_FACES + LOW_FACES)
    assert call.assert_contains("The group fails", "needed 1 of 2")
    await ysolde("hp", "max")
    await brynn("sheet create", "Dobbs", stats="str 18")
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    await ysolde.click_button(call, "Roll", faces=HIGH_FACES)
    await gm.click_button(call, "Close")
    assert call.assert_contains("The group fails", "needed 1 of 2") and call.text.count("joined after the verdict") == 2


async def test_a_group_that_mostly_lacks_the_skill_has_no_verdict(gm, brynn, wat, ysolde):
    call = await gm("call", "climb needs all")
    await wat.click_button(call, "Roll", faces=[1])
    assert "only 1 of 3 rolled" in call and "The group" not in call and "certain" not in call


async def test_a_call_closed_after_one_success_has_no_verdict(gm, brynn, wat, ysolde):
    call = await gm("call", "str needs all")
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    await gm.click_button(call, "Close")
    assert call.assert_contains("only 1 of 3 rolled", "2 did not roll") and "The group" not in call


async def test_needs_all_has_failed_at_the_first_failure(gm, brynn, wat, ysolde):
    call = await gm("call", "str needs all")
    await wat.click_button(call, "Roll", faces=LOW_FACES)
    assert call.assert_contains("The group fails", "Waiting for Brynn, Ysolde") and "at the start" not in call


@pytest.mark.parametrize("phrase", ["initiative", "d6", "listen hidden"])
async def test_a_call_that_nobody_could_roll_is_refused(gm, brynn, phrase):
    assert (await gm("call", phrase)).error_text


async def test_a_card_says_who_uses_the_gms_chance(gm, wat, newcomer):
    await newcomer("sheet create", "Pip", stats="str 9")
    assert "From their sheets: Wat. Anyone else: 3-in-6." in await gm("call", "listen 3in6")


async def test_a_call_is_redrawn_when_the_last_it_waited_for_leaves(gm, brynn, wat):
    call = await gm("call", "str needs all")
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    await gm("party remove", "Wat")
    assert "The group succeeds" in call and "Wat" not in call


async def test_the_character_who_was_challenged_rolls(brynn, wat):
    challenge = await brynn("contest", "str", opponent=wat)
    await wat("sheet create", "Ox", stats="str 18")
    await wat.click_button(challenge, "Roll")
    assert "against Wat, STR 9" in challenge


async def test_a_challenger_can_name_the_character(brynn, wat):
    await wat("sheet create", "Ox", stats="str 18, dex 4")
    await wat("sheet use", "Wat")
    challenge = await brynn("contest", "str vs Ox dex")
    await wat.click_button(challenge, "Roll")
    assert "against Ox, DEX 4" in challenge


async def test_a_margin_is_carried_once_and_a_contest_gives_the_next(brynn):
    await brynn("check", "str +3", faces=[4, 4, 4])
    assert "+3 carr" in await brynn("contest", "str carry vs 14", faces=LOW_FACES + HIGH_FACES)
    assert "-3 carr" in await brynn("contest", "str carry vs 14", faces=HIGH_FACES + LOW_FACES)
    assert "+3 carr" in await brynn("check", "dex carry")


@pytest.mark.parametrize(("command", "input_text"), [("call", "dex 3 blind"), ("check", "str 3 score 9 blind")])
async def test_what_a_gm_typed_for_a_hidden_roll_cannot_be_read_above_it(gm, brynn, command, input_text):
    blind_result = await gm(command, input_text)
    assert (
        blind_result.result.response.ephemeral and blind_result.public_message.id == blind_result.result.followups[0].id
    )
    assert "3" not in blind_result


async def test_an_attack_does_not_give_away_an_npcs_name(gm):
    await gm("sheet create", "Doppelganger", stats="hp 9, ac 5", npc=True)
    attack = await gm("attack", "Doppelganger 1d6")
    assert attack.result.response.ephemeral and "Doppel" not in attack and not attack.is_ephemeral


async def test_two_clicks_on_reveal_post_once(server, gm):
    secret_roll = await gm("roll", "1d20 secret", faces=[17])
    original_components = secret_roll.get_message_with_button("Reveal").components
    await gm.click_button(secret_roll, "Reveal")
    # a client that has not received the edit
    server.env.backend.get_message(server.channel.id, secret_roll.result.response.id).components = original_components
    assert (await gm.click_button(secret_roll, "Reveal")).is_ephemeral
    assert (
        sum("17" in message.content for message in server.channel.history(viewer=server.add_member("Guest").actor)) == 1
    )


async def test_a_revealed_roll_says_so_here_and_in_the_log(gm, brynn):
    revealed = await gm.click_button(await gm("roll", "1d20 secret", faces=[20]), "Reveal")
    for result in (revealed, await brynn("log recent")):
        assert "revealed later" in result and "roll #" not in result
    [roll] = json.loads((await brynn("log export")).files[0][1])["rolls"]
    assert (roll["revealed"], roll["seed"], roll["serial"]) == (True, None, None)


async def test_nothing_tells_a_player_of_a_gms_secret_roll_for_them(gm, brynn):
    async def collect_player_view():
        export = json.loads((await brynn("log export")).files[0][1])
        results = await brynn("forget"), await brynn("log recent"), await brynn("odds", "dex carry")
        return [export, *(result.text for result in results)]

    await brynn("check", "str", faces=HIGH_FACES)
    original_view = await collect_player_view()
    await gm("check", "wis secret", character="Brynn", faces=LOW_FACES)
    assert await collect_player_view() == original_view
    assert (await brynn("check", "dex carry")).assert_contains("+3 carr", "roll #2")


@pytest.mark.parametrize("dice", ["9523d20ro1", "5000d2ro1", "3000d2!", "9000d6!"])
async def test_whether_a_roll_is_allowed_never_depends_on_its_dice(brynn, dice):
    assert len({(await brynn("roll", dice)).is_ephemeral for _ in range(8)}) == 1


@pytest.mark.parametrize("visibility", ["public", "secret"])
@pytest.mark.parametrize("uses_forget", [True, False])
async def test_a_new_sheet_gives_no_second_roll_in_a_call(gm, brynn, wat, visibility, uses_forget):
    call = await gm("call", "str needs all", show=visibility)
    await brynn.click_button(call, "Roll", faces=LOW_FACES)
    await (
        brynn.click_button(await brynn("forget"), "Delete my data") if uses_forget else brynn("sheet delete", "Brynn")
    )
    await brynn("sheet create", "Brynn", stats="str 17")
    assert "no new characters" in (await brynn.click_button(call, "Roll")).error_text


async def test_a_margin_is_not_carried_again_in_another_thread(server, brynn):
    await brynn("check", "str", faces=HIGH_FACES)
    assert "+3 carr" in await brynn.with_channel(server.create_thread())("check", "dex carry")
    for channel in (server.create_thread(), server.channel):
        assert "another channel or thread" in (await brynn.with_channel(channel)("check", "dex carry")).error_text


async def test_a_blind_roll_does_not_name_an_npc(gm):
    await gm("sheet create", "Vampire", stats="charm 18, bite 1d10", npc=True)
    for command, input_text in (("check", "charm blind"), ("attack", "5 blind")):
        blind_result = await gm(command, input_text, character="Vampire")
        assert not any(word in blind_result for word in ("Vampire", "charm", "bite"))
        assert "Vampire" in await gm.click_button(blind_result, "Peek")
