"""Test `/check`: difficulties, carried margins and hidden results."""

FAIR_FACES = [5, 5, 4]


async def test_the_worked_ladder_check(brynn):
    check = await brynn("check", "str dc:2 # force the door", faces=FAIR_FACES)
    assert check.assert_contains(
        "Brynn", "STR 17", "DC 2 (Good)", "force the door", "[5, 5, 4]", "Fair", "Success by 1", "74%"
    )
    assert not check.is_ephemeral


async def test_the_worked_break_21_check(brynn):
    check = await brynn("check", "str", dc="2", rule="break21", faces=[5])
    assert check.assert_contains("Break 21", "22 against 23", "Failure by 1", "75%")


async def test_every_way_to_say_one_difficulty(brynn):
    for phrase in ("str dc:2", "STR DC 2", "str 2", "strength good", "str 16", "str dc:STR 17", "str dc 16"):
        assert (await brynn("check", phrase, faces=FAIR_FACES)).assert_contains("DC 2", "Success by 1", "74%")
    for dc in ("2", "good", "STR 17"):
        assert (await brynn("check", "str", dc=dc, faces=FAIR_FACES)).assert_contains("DC 2", "Success by 1")


async def test_dc_zero_and_below_are_difficulties_and_a_signed_number_is_a_bonus(brynn):
    assert (await brynn("check", "str dc:0", faces=FAIR_FACES)).assert_contains("DC 0", "Success by 3")
    assert (await brynn("check", "str", dc="0", faces=FAIR_FACES)).assert_contains("DC 0", "Success by 3")
    assert (await brynn("check", "str dc:-1", faces=FAIR_FACES)).assert_contains("DC -1", "Success by 4", "certain")
    assert (await brynn("check", "str -2", faces=FAIR_FACES)).assert_contains("penalty", "Success by 1")


async def test_every_rule_gives_its_margin(brynn):
    for rule, faces, expected_verdict in [
        ("under", [16], "Success by 1"),
        ("xd6", [6, 6, 6], "Failure by 1"),
        ("in6", [3], "Success by 1"),
        ("2d6", [3, 4], "Success by 2"),
        ("fudge", [1, 1, 1, 1], "Failure by 2"),
        ("fudge3", [3, 3, 3], "Success by 5"),
        ("percent", [90], "Failure by 5"),
        ("d20", [9], "Success by 1"),
        ("target20", [15], "Failure by 1"),
    ]:
        assert expected_verdict in await brynn("check", "str", rule=rule, faces=faces)


async def test_the_five_kinds_of_skill(wat):
    await wat("sheet set", "lore 14")
    assert (await wat("check", "stealth great adv", faces=[3, 3, 3])).assert_contains(
        "expert", "advantage", "Success by 3"
    )
    assert "Success by 2" in await wat("check", "lore", faces=FAIR_FACES)
    assert (await wat("check", "listen", faces=[3])).assert_contains("Failure by 1", "33%")
    assert (await wat("check", "climb dc 1", faces=[80])).assert_contains("Success by 2", "82%")
    assert (await wat("check", "save poison +4", faces=[10])).assert_contains("Success by 1", "60%")


async def test_level_joins_the_dice(gm, newcomer):
    await gm("settings", level_fraction="1/2")
    await newcomer("sheet create", "Olga", stats="level 4, str 14")
    assert (await newcomer("check", "str 2", faces=[4, 4, 3])).assert_contains("+2 level", "Success", "50%")


async def test_a_score_stands_in_for_a_sheet(newcomer):
    assert "/sheet create" in (await newcomer("check", "str")).error_text
    assert (await newcomer("check", "str 2", score=17, faces=FAIR_FACES)).assert_contains("Newcomer", "Success by 1")


async def test_a_mistake_is_explained_and_rolls_nothing(wat):
    for phrase, options, expected_error in [
        ("stelth", {}, "Did you mean stealth?"),
        ("1d20", {}, "/roll"),
        ("str 2", {"dc": "3"}, "two difficulties"),
        ("str +1", {"bonus": 2}, "twice"),
        ("str blind", {"show": "public"}, "twice"),
        ("str vs 14", {}, "/contest"),
        ("str needs half", {}, "/call"),
        ("str 12", {"rule": "break21"}, "target 12"),
        ("str rule all", {}, "all"),
        ("str", {"score": 9, "character": "Wat"}, "Give one"),
        ("str", {"character": "Watt"}, "Did you mean Wat?"),
    ]:
        assert expected_error in (await wat("check", phrase, **options)).error_text
    assert "no rolls" in (await wat("log recent")).error_text


async def test_carry_is_held_and_does_not_chain(brynn):
    assert "no earlier check" in (await brynn("check", "wis carry")).error_text
    assert "Success by 5" in await brynn("check", "str", faces=[6, 6, 6])
    assert (await brynn("check", "wis carry", faces=[2, 3, 3])).assert_contains("+3 carried", "Success by 2")
    assert "-1 carried" in await brynn("check", "wis carry", faces=FAIR_FACES)


async def test_carry_needs_a_ladder_check_that_this_table_saw(server, brynn):
    await brynn("check", "str", rule="d20")
    assert "ladder" in (await brynn("check", "wis carry")).error_text
    await brynn("check", "str blind")
    assert "has not seen" in (await brynn("check", "wis carry")).error_text
    await brynn.with_channel(server.create_channel())("check", "str")
    assert "has not seen" in (await brynn("check", "wis carry")).error_text


async def test_a_blind_check_is_for_the_gm_until_revealed(gm, brynn):
    check = await brynn("check", "str 2 blind", faces=FAIR_FACES)
    assert not check.is_ephemeral and "Success" not in check and "74%" not in check
    for button_label in ("Peek", "Reveal"):
        assert "Only a GM" in (await brynn.click_button(check, button_label)).error_text
    assert "Success by 1" in (await gm.click_button(check, "Peek")).ephemeral_text
    assert "Success" not in check
    await gm.click_button(check, "Reveal")
    assert "Success by 1" in check and not check.button_labels
    assert "Success by 1" in await brynn("log recent")


async def test_a_secret_check_is_for_the_roller_and_the_gms_log(gm, brynn, wat):
    check = await brynn("check", "str 2", show="secret", faces=FAIR_FACES)
    assert "Success by 1" in check.ephemeral_text and not check.button_labels
    assert (await gm("log recent")).assert_contains("secret", "Success by 1")
    assert "no rolls" in (await wat("log recent")).error_text


async def test_a_gm_can_show_their_own_secret_roll_to_the_table(gm):
    roll = await gm("roll", "1d20", show="secret", faces=[17])
    revealed = await gm.click_button(roll, "Reveal")
    assert "17" in revealed and not revealed.messages[-1].ephemeral and not roll.button_labels


async def test_show_typed_into_the_main_option_still_hides_the_roll(gm, brynn):
    for command, input_text in [
        ("check", "str # the door show:blind"),
        ("contest", "str vs 14 # a shove show:blind"),
        ("roll", "1d20 blind"),
        ("roll", "1d20 blind # the door"),
        ("roll", "1d20 show:blind"),
        ("attack", "5 sword blind"),
        ("table roll", "reaction +1 blind"),
    ]:
        assert (await brynn(command, input_text)).button_labels == ["Peek", "Reveal"]
    assert "Reveal" in (await gm("call", "dex # the bridge show:blind")).button_labels
    assert (await brynn("roll", "1d6 secret", faces=[4])).is_ephemeral
    for labelled_roll in ("1d6 secret door", "1d6 # secret door"):
        assert not (await brynn("roll", labelled_roll)).is_ephemeral


async def test_autocomplete_offers_the_sheet_and_leaves_a_phrase_alone(gm, wat):
    assert await wat.get_autocomplete_choices("check", "stat", "st") == ["str", "stealth", "listen"]
    assert await wat.get_autocomplete_choices("check", "stat", "stealth dc 2") == []
    assert await gm.get_autocomplete_choices("check", "stat", "cl", character="Wat") == ["climb"]
    assert await gm.get_autocomplete_choices("call", "stat", "cl") == ["climb"]
    assert await wat.get_autocomplete_choices("check", "dc", "g") == ["good", "great", "average"]
    assert await wat.get_autocomplete_choices("check", "dc", "target 2") == []


async def test_a_typed_chance_needs_no_skill_and_no_sheet(brynn, newcomer):
    assert (await brynn("check", "open doors 2in6 +2", faces=[4])).assert_contains("Brynn · open doors 2-in-6", "Yes")
    assert (await newcomer("check", "25%", faces=[26])).assert_contains("Newcomer", "Failure by 1")


async def test_a_roll_is_hidden_wherever_the_word_for_it_stands(brynn):
    for input_text in ("1d20 blind perception", "blind 1d20", "1d20 blind; 1d6"):
        assert "Rolled blind" in await brynn("roll", input_text)
    assert not (await brynn("roll", "1d6 secret doors")).is_ephemeral
