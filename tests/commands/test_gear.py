"""Test `/gear`."""

import pytest


@pytest.fixture
async def aldo(server):
    """Return a player whose character is Aldo, a level 1 fighter with 100 gp."""
    player = server.add_member("Aldo's player")
    await player("sheet create", "Aldo", stats="fighter 1, S10 I10 W10 D13 C10 Ch10, hp 8", faces=[4, 3, 3])
    return player


async def test_coins_and_things_come_and_go_in_any_words(aldo):
    assert (await aldo("gear", "+1,200 gp, 3 rubies, a map of Quasqueton; +6 torches")).assert_contains("Has 1,300 gp")
    await aldo("gear", "-1 torch, -1 ruby and -20 gold pieces")
    inventory = await aldo("gear", "show")
    assert inventory.is_ephemeral and inventory.assert_contains(
        "rubies ×2", "map of Quasqueton", "Torch ×5", "1,280 gp"
    )


async def test_buying_arms_and_armours(aldo):
    assert (await aldo("gear", "buy sword, 12 torches, chain and shield")).assert_contains("Has 38 gp", "AC 3 [16]")
    assert "sword" in await aldo("attack", "5")
    assert "AC 4 [15]" in await aldo("gear", "take off shield")
    await aldo("gear", "+axe +1, +spear +2, wield spear +2")
    assert (await aldo("attack", "9", faces=[8, 1])).assert_contains("spear +2", "Hit, only just", "3 damage")
    assert "Has 8 gp" in await aldo("gear", "buy mule for 30 gp")
    assert "Has 13 gp" in await aldo("gear", "sell sword for 5 gp")


async def test_change_is_made(aldo):
    assert "Has 99 gp, 6 sp, 5 cp" in await aldo("gear", "-35 cp")
    await aldo("gear", "-99 gp, +2 pp")
    assert (await aldo("gear", "buy dagger")).assert_contains("1 pp", "2 gp", "6 sp", "5 cp")


@pytest.mark.parametrize(
    ("input_text", "expected_error"),
    [
        ("-101 gp", "less than 101 gp"),
        ("buy sword, plate, long bow", "less than 40 gp"),
        ("+1 torch, -2 torches", "only 1"),
        ("-rope", "has no"),
        ("buy bow", "Which"),
        ("buy mule", "for 5 gp"),
        ("give 5 gp", "Say who"),
        ("give 5 gp to Aldo", "someone else"),
        ("120 gp", "What happens"),
        ("+2d6 gp", "whole number"),
        ("+1.5 gp", "whole number"),
        ("+50 pg", "a coin"),
        ("+50 glod", "a coin"),
        ("+5 gp from the orc", "after a #"),
        ("+100 xp", "/xp"),
        ("+0 gp", "1 to"),
        ("byu sword", "don't know"),
        ("remove shield", "taken off"),
        ("buy mule 30 gp", "its price"),
        ("give 5 gp to Aldoo", "Did you mean"),
        ("sell", "Say what to sell"),
        ("+", "Say what to add"),
        ("take everything", "Name each thing"),
        ("+ruby, inventory", "by itself"),
        ("+rope, light rope", "cannot light"),
        ("light lantern", "has no"),
    ],
)
async def test_a_mistake_changes_nothing(aldo, input_text, expected_error):
    original_text = (await aldo("gear", "show")).text
    assert expected_error in (await aldo("gear", input_text)).error_text
    assert (await aldo("gear", "show")).text == original_text


async def test_a_gift_arrives_whole_and_can_be_undone(gm, aldo, brynn):
    await aldo("gear", "buy 6 torches")
    gift = await aldo("gear", "give 2 torches, 50 gp to Brynn")
    assert (await brynn("gear", "show")).assert_contains("Torch ×2", "50 gp")
    assert "Only a GM" in (await brynn.click_button(gift, "Undo")).error_text
    await aldo("gear", "+1 gp")
    assert "Undone" in await aldo.click_button(gift, "Undo")
    assert "already" in (await gm.click_button(gift, "Undo")).error_text
    assert (await aldo("gear", "show")).assert_contains("Torch ×6", "100 gp") and "Nothing yet" in await brynn(
        "gear", "show"
    )


async def test_one_command_shares_a_few_sums_at_most(aldo, brynn):
    assert "at most 6 sums" in await aldo("gear", "+99 gp, share " + ", ".join(["2 gp"] * 7))


async def test_a_share_is_half_for_a_retainer(aldo, brynn):
    await aldo("sheet create", "Hob", stats="str 9, retainer")
    assert (await aldo("gear", "share 99 gp")).assert_contains(
        "Aldo 39 gp, 6 sp", "Brynn 39 gp, 6 sp", "Hob 19 gp, 8 sp"
    )


async def test_only_its_player_changes_a_purse(aldo, brynn):
    assert "another player's" in (await brynn("gear", "give 5 gp to Brynn character:Aldo")).error_text
    assert "100 gp" in await brynn("gear", "show", character="Aldo")


async def test_a_typed_ac_stands_until_the_change_is_accepted(brynn):
    wear_result = await brynn("gear", "+leather, wear leather")
    assert "The sheet says AC 3 [16]" in wear_result and "AC 3 [16]" in await brynn("sheet show")
    await brynn.click_button(wear_result, "Use AC 8 [11]")
    assert "AC 8 [11]" in await brynn("sheet show")


async def test_what_a_class_may_not_use_is_noted_and_allowed(ysolde):
    assert "by the book" in await ysolde("gear", "+10 gp, buy sword")


@pytest.mark.parametrize(
    ("input_text", "expected_gear"),
    [
        ("buy war hammer", "War hammer"),
        ("+spell book, gem worth 50 gp, fine cloak", "spell book · gem worth 50 gp · fine cloak"),
        ("+10 foot ladder", "10 foot ladder"),
        ("+two torches, arrows 20, two handed sword", "Torch ×2 · Arrow ×20 · Two-handed sword"),
        ("+torch, rope, remove rope", "Torch"),
        ("take potion, get a map; find 2 keys, pick up rope, drop map", "potion · keys ×2 · Rope"),
        ("+rope, gold dagger, old sword", "Rope · gold dagger · old sword"),
        ("buy shield, take shield off", "Shield"),
        ("buy arrows for 4 gp, 3 torches for 1 gp", "Arrow ×20 · Torch ×3"),
        ("buy plate for 50 gp and shield for 3 gp", "Plate mail (in use) · Shield (in use)"),
    ],
)
async def test_things_as_players_type_them(aldo, input_text, expected_gear):
    await aldo("gear", input_text)
    assert f"Gear {expected_gear}\n" in await aldo("gear", "show")


async def test_a_gift_that_has_been_passed_on_cannot_be_undone(aldo, brynn):
    gift = await aldo("gear", "+ruby, give ruby to Brynn")
    await brynn("gear", "sell ruby for 500 gp")
    assert "undone nothing" in (await aldo.click_button(gift, "Undo")).error_text


async def test_show_lists_the_most_gear_that_a_sheet_holds(brynn):
    names = [
        f"thing_{first_letter}{second_letter}{'_q' * 15}" for first_letter in "abcdef" for second_letter in "abcdefghij"
    ]
    for start_index in range(0, 60, 5):
        assert not (
            await brynn("gear", ", ".join(f"+1000 {name}" for name in names[start_index : start_index + 5]))
        ).is_ephemeral
    assert (await brynn("gear", "show")).assert_contains(*names)


@pytest.mark.parametrize(("first_name", "second_name"), [("cap", "capes"), ("plan", "planes"), ("brass", "bras")])
async def test_things_that_only_look_alike_are_kept_apart(brynn, first_name, second_name):
    await brynn("gear", f"+1 {first_name}")
    await brynn("gear", f"+2 {second_name}")
    assert f"{first_name} · {second_name} ×2" in await brynn("gear", "show")


@pytest.mark.parametrize(("singular", "plural"), [("cape", "capes"), ("box", "boxes"), ("glass", "glasses")])
async def test_a_plural_adds_to_its_singular(brynn, singular, plural):
    await brynn("gear", f"+1 {singular}")
    assert f"{singular} ×3" in await brynn("gear", f"+2 {plural}")


@pytest.mark.parametrize(
    ("stats", "gear_text", "expected_weapon"),
    [
        ("fighter 1", "buy long bow, dagger, sword", "sword"),
        ("fighter 1", "buy sword, pole arm", "pole arm"),
        ("fighter 1", "buy pole arm, sword, shield", "sword"),
        ("cleric 1", "buy sword, club, mace", "mace"),
        ("fighter 1", "buy sword, dagger; wield dagger", "dagger"),
        ("fighter 1, sling 1d4 missile", "buy sword, dagger", "sling"),
    ],
)
async def test_with_nothing_wielded_or_typed_the_best_melee_weapon_attacks(newcomer, stats, gear_text, expected_weapon):
    await newcomer("sheet create", "Al", stats=f"{stats}, S9 I9 W9 D9 C9 Ch9, hp 8, 100 gp")
    await newcomer("gear", gear_text)
    assert f"Al · {expected_weapon} · " in await newcomer("attack", "9", faces=[19, 1])


@pytest.mark.parametrize(
    ("item_name", "verb", "expected_message", "expected_gear"),
    [
        ("lantern", "use", "Now uses Lantern", "Lantern (in use)"),
        ("sword +1", "use", "Now uses sword +1", "sword +1 (in use)"),
        ("chain", "use", "Now uses Chainmail", "Chainmail (in use)"),
        ("rope", "use", "Uses Rope, and keeps it", "Rope"),
        ("wand of fear", "use", "/gear use up wand of fear", "wand of fear"),
        ("scroll case", "use", "and keeps it", "scroll case"),
        ("waterskin", "drink", "and keeps it", "Waterskin"),
    ],
)
async def test_using_a_thing_does_not_destroy_it(aldo, item_name, verb, expected_message, expected_gear):
    assert expected_message in await aldo("gear", f"+{item_name}, {verb} {item_name}")
    assert f"Gear {expected_gear}\n" in await aldo("gear", "show")


@pytest.mark.parametrize(
    ("item_name", "verb", "expected_message"),
    [
        ("potion of healing", "use", "Uses up"),
        ("red potion", "drink", "Uses up"),
        ("Ration", "eat", "Uses up"),
        ("apple", "eat", "Uses up"),
        ("Torch", "use", "Uses up"),
        ("Rope", "use up", "Uses up"),
        ("Lantern", "drop", "Parts with"),
    ],
)
async def test_whatever_is_lost_can_be_had_back(aldo, item_name, verb, expected_message):
    assert not (await aldo("gear", f"+{item_name}")).button_labels
    removal_result = await aldo("gear", f"{verb} {item_name}")
    assert f"{expected_message} {item_name}" in removal_result and item_name not in await aldo("gear", "show")
    await aldo.click_button(removal_result, "Undo")
    assert item_name in await aldo("gear", "inventory")


async def test_an_unknown_verb_is_not_offered_as_a_thing(aldo):
    for input_text in ("juggle potion", "rummage", "my stuff"):
        error_result = await aldo("gear", input_text)
        assert "show or shop" in error_result.error_text and not error_result.button_labels
    assert (await aldo("gear", "shwo")).button_labels == ["show"]
    assert (await aldo("gear", "2 rubies")).button_labels == ["+2 rubies"]


async def test_taking_what_is_anothers_makes_no_copy(aldo, brynn):
    for input_text in ("take Brynn's sword", "get sword from brynn"):
        assert "on another sheet" in (await aldo("gear", input_text)).error_text
    await brynn("sheet set", "dead")
    assert "on another sheet" in (await aldo("gear", "take Brynn's sword")).error_text


async def test_gifts_to_several_are_joined_by_and(aldo, brynn, wat):
    gift = await aldo("gear", "buy sword and give sword to Brynn and 5 gp to Wat and buy rope")
    assert gift.assert_contains("Gives Sword to Brynn", "Gives 5 gp to Wat", "Buys Rope for 1 gp\n")
    assert "Say what Wat gets" in (await aldo("gear", "give 5 gp to Brynn and Wat")).error_text
    assert "Did you mean Brynn" in (await aldo("gear", "give rope to Bryn and 5 gp to Wat")).error_text


async def test_a_shortfall_says_what_would_have_used_the_coins(aldo, brynn):
    await aldo("gear", "-95 gp")
    error_text = (await aldo("gear", "buy 20 arrows, give 5 gp to Brynn")).error_text
    assert "Aldo has 5 gp. After 20 arrows that would be no coins, which is less than 5 gp" in error_text


async def test_the_price_list(gm, aldo, ysolde, newcomer):
    shop = await aldo("gear", "shop")
    assert shop.is_ephemeral and shop.assert_contains(
        "Aldo has 100 gp", "Sword 10 gp · 1d8", "Chainmail 40 gp · AC 5 [14]"
    )
    assert shop.assert_contains("Torch ×6 for 1 gp", "Shield 10 gp · AC 1 better") and "†" not in shop
    assert (await ysolde("gear", "buy")).assert_contains("Sword 10 gp †", "Dagger 3 gp · 1d4")
    assert "Lantern 10 gp" in await newcomer("gear", "shop")
    await gm("game use", "none")
    assert "no price list" in (await aldo("gear", "shop")).error_text


async def test_what_was_typed_is_the_first_choice(aldo, newcomer):
    await aldo("gear", "+lantern")
    assert await aldo.get_autocomplete_choices("gear", "change") == ["show", "shop"]
    assert await aldo.get_autocomplete_choices("gear", "change", "buy rope, 2 lant") == [
        "buy rope, 2 lant",
        "buy rope, 2 Lantern",
    ]
    assert await aldo.get_autocomplete_choices("gear", "change", "drop") == ["drop", "drop Lantern"]
    assert await aldo.get_autocomplete_choices("gear", "change", "+120 gp") == ["+120 gp"]
    assert await newcomer.get_autocomplete_choices("gear", "change", "drop l") == ["drop l"]


async def test_the_list_says_what_is_not_counted(aldo):
    assert (await aldo("gear", "show")).assert_contains("don't count ammunition, weight", "shield")
