"""Test `/contest`, against an NPC's score and as a challenge to another member."""

HIGH_FACES, LOW_FACES = [6, 6, 6], [1, 1, 1]


async def test_the_worked_contest(newcomer):
    await newcomer("sheet create", "Ajax", stats="str 18")
    assert (await newcomer("contest", "str", score=10, faces=[3] * 6)).assert_contains("Ajax wins by 3", "99.6%")
    assert (await newcomer("contest", "str vs 10", rule="d20", faces=[10, 10])).assert_contains("Ajax wins by 3", "66%")


async def test_two_scores_need_no_sheet(gm):
    assert "str score 14 vs 9" in (await gm("contest", "str score 9")).error_text
    assert (await gm("contest", "str score 16 vs 14", faces=[3] * 6)).assert_contains(
        "STR 16", "STR 14", "GM wins by 1"
    )


async def test_a_tie_goes_to_the_stronger_and_equals_draw(brynn):
    assert "Brynn wins the tie" in await brynn("contest", "str vs 16", faces=[3] * 6)
    assert "draw" in await brynn("contest", "str vs 17", faces=[3] * 6)


async def test_each_side_may_have_its_own_stat_and_the_bonus_is_the_callers(wat):
    contest = await wat("contest", "stealth # past", their_stat="wis", score=12, bonus=1, faces=[3] * 6)
    assert contest.assert_contains("stealth", "WIS 12", "past", "Wat wins by 6")


async def test_a_contest_that_makes_no_sense_is_refused(brynn, wat):
    for phrase, options, expected_error in [
        ("str", {}, "one other side"),
        ("str vs 14", {"opponent": brynn}, "one other side"),
        ("str 14", {}, "str vs 14"),
        ("str vs 14", {"score": 12}, "twice"),
        ("climb vs wis 12", {}, "cannot be compared"),
        ("climb vs wis", {"opponent": brynn}, "cannot be compared"),
        ("stealth", {"opponent": brynn}, "Brynn"),
        ("str", {"opponent": wat}, "both sides"),
        ("str carry", {"opponent": brynn}, "carry"),
        ("str vs 14", {"their_stat": "dex blind"}, "not an opponent"),
    ]:
        assert expected_error in (await wat("contest", phrase, **options)).error_text


async def test_only_the_opponent_or_a_gm_takes_up_a_challenge(gm, brynn, wat, ysolde):
    for accepting_member in (wat, gm):
        challenge = await brynn("contest", "str vs dex # a grab", opponent=wat)
        assert challenge.assert_contains("Brynn challenges Wat", "a grab")
        for other_member in (brynn, ysolde):
            assert "challenged" in (await other_member.click_button(challenge, "Roll")).error_text
        await accepting_member.click_button(challenge, "Roll", faces=LOW_FACES + HIGH_FACES)
        assert challenge.assert_contains("STR 17", "DEX 16", "Wat wins by 6") and not challenge.button_labels


async def test_either_side_can_call_a_challenge_off(brynn, wat, ysolde):
    for participant in (brynn, wat):
        challenge = await brynn("contest", "str", opponent=wat)
        assert "two sides" in (await ysolde.click_button(challenge, "Call off")).error_text
        await participant.click_button(challenge, "Call off")
        assert "called off" in challenge and not challenge.button_labels


async def test_a_challenge_waits_for_a_sheet(brynn, newcomer):
    challenge = await brynn("contest", "str", opponent=newcomer)
    assert "/sheet create" in (await newcomer.click_button(challenge, "Roll")).error_text
    await newcomer("sheet create", "Olga", stats="str 10")
    await newcomer.click_button(challenge, "Roll", faces=HIGH_FACES + LOW_FACES)
    assert challenge.assert_contains("Olga", "Brynn wins by 8")


async def test_a_challenger_who_has_gone_does_not_roll(gm, brynn, wat):
    challenge = await brynn("contest", "str", opponent=wat)
    await gm("sheet delete", "Brynn")
    assert "deleted" in (await wat.click_button(challenge, "Roll")).error_text


async def test_a_secret_challenge_is_for_its_two_sides(brynn, wat, ysolde):
    challenge = await brynn("contest", "str secret", opponent=wat)
    assert "Brynn wins" in (await wat.click_button(challenge, "Roll", faces=HIGH_FACES + LOW_FACES)).ephemeral_text
    assert "wins" not in challenge
    assert "Brynn wins" in (await brynn.click_button(challenge, "Peek")).ephemeral_text
    assert "Only a GM" in (await ysolde.click_button(challenge, "Peek")).error_text


async def test_a_blind_challenge_is_for_the_gm(gm, brynn, wat):
    challenge = await brynn("contest", "str blind", opponent=wat)
    assert "wins" not in await wat.click_button(challenge, "Roll", faces=HIGH_FACES + LOW_FACES)
    for participant in (brynn, wat):
        assert "Only a GM" in (await participant.click_button(challenge, "Peek")).error_text
    await gm.click_button(challenge, "Reveal")
    assert "Brynn wins" in challenge
