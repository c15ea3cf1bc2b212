"""Test that `/forget` deletes what its prompt lists, and nothing else."""

HIGH_FACES = [6, 6, 6]


async def delete_member_data(member):
    """Send `/forget` as `member`, confirm it, and assert that the data was deleted."""
    assert "is deleted" in await member.click_button(await member("forget"), "Delete my data")


async def test_a_roll_in_a_secret_call_is_erased(gm, brynn, wat):
    call = await gm("call", "str secret")
    await brynn.click_button(call, "Roll", faces=[6, 5, 4])
    await wat.click_button(call, "Roll", faces=[1, 2, 3])
    await delete_member_data(brynn)
    await gm.click_button(call, "Reveal")
    for result in (call, await gm("log recent")):
        assert "[1, 2, 3]" in result and "[6, 5, 4]" not in result and "Brynn" not in result


async def test_a_secret_challenge_is_erased_for_either_side(gm, brynn, wat, ysolde):
    challenges = [await brynn("contest", "str secret", opponent=wat), await wat("contest", "str secret vs Ysolde")]
    await wat.click_button(challenges[0], "Roll")
    await ysolde.click_button(challenges[1], "Roll")
    await delete_member_data(wat)
    for challenge in challenges:
        assert "no longer in the log" in (await gm.click_button(challenge, "Reveal")).error_text
    assert "no rolls" in await gm("log recent")


async def test_the_name_of_a_monsters_target_goes(gm, brynn):
    assert "at Brynn" in await gm("attack", "Brynn 1d6")
    await delete_member_data(brynn)
    assert "at Someone" in await gm("log recent")
    assert b"Brynn" not in (await gm("log export", hidden=True)).files[0][1]


async def test_an_old_prompt_erases_nothing_that_it_did_not_list(brynn):
    prompt = await brynn("forget")
    await brynn("sheet create", "Dobbs", stats="str 9")
    await brynn.click_button(prompt, "Delete my data")
    assert prompt.assert_contains("Nothing was deleted", "Brynn, Dobbs")
    assert (await brynn("sheet list")).assert_contains("Brynn", "Dobbs")


async def test_forgetting_gives_no_second_roll_in_a_call(gm, brynn, wat):
    call = await gm("call", "str needs all")
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    await delete_member_data(brynn)
    await brynn("sheet create", "Brynn", stats="str 17")
    assert "no new characters" in (await brynn.click_button(call, "Roll")).error_text
    await wat.click_button(call, "Roll", faces=HIGH_FACES)
    assert "needed 2 of 2" in call and call.text.count("[6, 6, 6]") == 2


async def test_a_call_stops_waiting_for_one_who_is_forgotten(server, gm, brynn, wat):
    call = await gm("call", "str needs all")
    await brynn.click_button(call, "Roll", faces=HIGH_FACES)
    await delete_member_data(wat.with_channel(server.create_channel()))
    assert "The group succeeds" in call and "Wat" not in call
