"""Test `/treasure`, and table entries that roll on other tables."""

from engine.roll_log.verification import verify_export

# The chance rolls select copper, gems and magic. The other faces give 2,000 cp, 2 gems with their values, a potion and
# a sword.
TYPE_C_FACES = [20, 31, 11, 25, 26, 10, 2, 2, 1, 20, 16, 95]


async def test_a_type_is_rolled_privately_and_shared_out_once(gm, brynn, wat):
    await brynn("sheet create", "Hob fighter, retainer, 0 gp")
    await gm("table add", "Potions", entries="Healing; Poison")
    hoard = await gm("treasure", "C", faces=[*TYPE_C_FACES, 2])
    assert hoard.is_ephemeral and hoard.assert_contains(
        "2,000 cp", "2 gems · 1,010 gp", "Potion: Poison", "sword", "Worth 1,030 gp"
    )
    assert "type C" not in await wat("log recent")
    share_result = await gm.click_button(hoard, "Share out")
    assert not share_result.is_ephemeral and "Poison" not in share_result
    assert share_result.assert_contains(
        "Brynn +800 cp", "Hob +400 cp", "Wat +800 cp", "potion, sword", "1,030 XP banked"
    )
    assert "already" in (await gm.click_button(hoard, "Share out")).error_text
    assert "800 cp" in await wat("gear", "show") and "1,030 XP · from the bank" in await gm("xp", "0")


async def test_undo_takes_back_the_coins_and_the_xp_and_offers_it_again(gm, brynn):
    share_result = await gm.click_button(await gm("treasure", "2 x R + 100 gp", faces=[1, 2, 3, 4]), "Share out")
    assert "Brynn +100 gp, 10 ep" in share_result
    award = await gm.click_button(await gm("xp", "0"), "Award")
    assert "has been awarded" in (await gm.click_button(share_result, "Undo")).error_text
    await gm.click_button(award, "Undo")
    undo_result = await gm.click_button(share_result, "Undo")
    assert "100 gp" not in await brynn("gear", "show") and "none banked" in (await gm("xp", "0")).error_text
    assert "105 XP banked" in await gm.click_button(undo_result, "Share out")


async def test_a_treasure_with_no_coins_can_be_shared_and_undone(gm, brynn):
    share_result = await gm.click_button(await gm("treasure", "L", faces=[1, 1, 5]), "Share out")
    assert share_result.assert_contains("1 gem · 50 gp", "50 XP")
    await gm.click_button(share_result, "Undo")
    assert "none banked" in (await gm("xp", "0")).error_text


async def test_nothing_at_all_and_mistakes(gm):
    assert "Nothing this time" in await gm("treasure", "L", faces=[51])
    for input_text, expected_error in [
        ("Z", "No treasure type 'z'"),
        ("11 x A", "too much"),
        ("0 x A", "how much"),
        ("C please", "No"),
        ("5 g", "5 gp or 5 x G"),
        ("C + 50s", "50 sp or 50 x S"),
        ("a type C", "could be the word"),
        ("A treasure type C", "could be the word"),
        ("a C", "could be the word"),
    ]:
        assert expected_error in (await gm("treasure", input_text)).error_text
    assert "Nobody plays here" in (await gm.click_button(await gm("treasure", "5 gp"), "Share out")).error_text


async def test_the_largest_treasure_fits_in_messages(gm, brynn):
    await gm("table add", "Scrolls", entries=f"{'a' * 499}; {'b' * 499}")
    hoard = await gm("treasure", "8 x H + 190 x P + 200 x T")
    assert "XP banked" in await gm.click_button(hoard, "Share out")


async def test_an_entry_rolls_on_other_tables_and_verifies(gm, brynn):
    await gm("table add", "Gems", entries="a ruby; [[1d4]] pearls; a secret", players=True)
    await gm("table add", "Loot", entries="[[gems]] and [[Gems]]; [[table: 2d6 reaction]]", players=True)
    assert "a ruby and 3 pearls" in await brynn("table roll", "loot", faces=[1, 1, 2, 3])
    assert "a ruby and 3 pearls" in await brynn("log recent")
    assert b"a secret" not in (await brynn("log export")).files[0][1]
    assert "straight for the party" in await brynn("table roll", "loot", faces=[2, 1, 1])
    await gm("table delete", "Gems")
    assert "(roll on gems)" in await brynn("table roll", "loot", faces=[1])


async def test_rolls_through_tables_verify(gm, brynn):
    await gm("table add", "Gems", entries="a ruby; [[1d4]] pearls; [[weather]]", players=True)
    await gm("table add", "Loot", entries=f"{'[[gems]] ' * 10}; [[gems]]", players=True)
    await gm("table add", "Vault", entries=f"{'[[loot]] ' * 10}; [[loot]]", players=True)
    for _ in range(10):
        await brynn("table roll", "vault")
    await gm("log reveal")
    assert verify_export((await brynn("log export")).files[0][1]).proven_count == 10


async def test_loops_and_unknown_tables_are_refused(gm):
    assert "itself" in (await gm("table add", "Up", entries="a; [[up]]")).error_text
    assert "Add that table first" in (await gm("table add", "Up", entries="a; [[table: Down]]")).error_text
    await gm("table add", "Down", entries="a; b")
    await gm("table add", "Middle", entries="a; [[Down]]")
    await gm("table add", "Up", entries="a; [[Middle]]")
    await gm("table delete", "Down")
    assert "loop" in (await gm("table add", "Down", entries="a; [[Up]]")).error_text
    assert "Down" not in await gm("table show")


async def test_a_recap_says_what_was_undone_and_what_is_gone(gm, brynn):
    await gm.click_button(await gm.click_button(await gm("treasure", "50 gp"), "Share out"), "Undo")
    assert (await brynn("recap")).assert_contains("Brynn · coins: 50 gp · undone", "Brynn · coins: 50 gp → none")


async def test_the_gm_is_told_how_magic_gets_its_names(gm, brynn):
    hoard = await gm("treasure", "C", faces=TYPE_C_FACES)
    assert hoard.assert_contains("You say what the magic is", "a table called potion or sword")
    share_result = await gm.click_button(hoard, "Share out")
    assert share_result.assert_contains("/gear take", "/xp banked") and "You say" not in share_result


async def test_a_monster_or_an_unclear_number_offers_buttons(gm):
    for input_text, expected_labels in [
        ("orcs", ["D"]),
        ("6 goblins # the ford", ["6 x R # the ford", "C # the ford"]),
        ("goblin lair", ["R", "C"]),
        ("5 g", ["5 gp", "5 x G"]),
        ("C + 50s", ["C + 50 sp", "C + 50 x S"]),
    ]:
        error_result = await gm("treasure", input_text)
        assert error_result.error_text and error_result.button_labels == expected_labels
    assert "Worth 5 gp" in await gm.click_button(await gm("treasure", "5 g"), "5 gp")
    assert "no treasure type" in (await gm("treasure", "skeletons")).error_text


async def test_a_delves_end_says_how_to_award_what_is_banked(gm, brynn):
    assert not (await gm.click_button(await gm("delve", "none"), "End")).ephemeral_text
    await gm.click_button(await gm("treasure", "50 gp"), "Share out")
    end_result = await gm.click_button(await gm("delve", "none"), "End")
    assert "50 XP banked" in end_result.ephemeral_text and "/xp banked" in end_result.ephemeral_text
    for input_text in ("banked", "all", "All banked XP"):
        assert "50 XP · from the bank" in await gm("xp", input_text)


async def test_a_valuable_keeps_its_worth_from_the_card_to_its_sale(gm, brynn):
    share_result = await gm.click_button(await gm("treasure", "C", faces=TYPE_C_FACES), "Share out")
    assert "/gear take gem worth 1000 gp" in share_result
    assert "Gains gem worth 1000 gp" in await brynn("gear", "take gem worth 1000 gp")
    error_result = await brynn("gear", "sell gem worth 1000 gp")
    assert "Has 2,000 cp, 1,000 gp" in await brynn.click_button(error_result, "sell gem worth 1000 gp for 1000 gp")


async def test_valuables_as_players_type_them(brynn):
    error_result = await brynn("gear", "take 1,700 gp jewelry")
    assert "Gains jewelry worth 1,700 gp" in await brynn.click_button(error_result, "take jewelry worth 1,700 gp")
    assert (await brynn("gear", "take 3 gems worth 50 gp")).text.count("×3") == 1
    assert "×5" in await brynn("gear", "take 2 gems worth 50 gp")
    assert (await brynn("gear", "sell 2 gems worth 50 gp")).button_labels == ["sell 2 gems worth 50 gp for 100 gp"]
    assert await brynn.get_autocomplete_choices("gear", "change", "take ") == ["take"]
    assert "take Lantern" in await brynn.get_autocomplete_choices("gear", "change", "take lant")
