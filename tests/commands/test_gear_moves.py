"""Test the quantities that `/gear` transfers, and input that names an item's source."""

import pytest


@pytest.mark.parametrize(
    ("input_text", "expected_gear"),
    [
        ("torches, rations", "Torch ×6 · Ration ×7"),
        ("all torches and all of my rations", "Torch ×6 · Ration ×7"),
        ("the spikes", "Iron spike ×12"),
        ("rubies", "rubies ×3"),
        ("potions of healing", "potions of healing ×2"),
        ("all oil", "Oil ×2"),
        ("torch, 2 rations", "Torch · Ration ×2"),
        ("one rubies", "rubies"),
        ("thieves' tools", "Thieves' tools"),
        ("lotus", "lotus"),
    ],
)
async def test_a_plural_gives_the_whole_stack(brynn, wat, input_text, expected_gear):
    await brynn("gear", "+6 torches, 7 rations, 12 spikes, 3 rubies, 2 potions of healing, 2 oil")
    await brynn("gear", "+2 thieves' tools, 2 lotus")
    await brynn("gear", f"give {input_text} to Wat")
    assert f"Gear {expected_gear}" in (await wat("gear", "show")).text.splitlines()


@pytest.mark.parametrize("template", ["drop {}", "-{}", "sell {} for 1 gp", "use up {}"])
async def test_a_plural_that_would_be_lost_is_asked_about(brynn, template):
    await brynn("gear", "+6 torches")
    error_result = await brynn("gear", template.format("torches"))
    assert "Brynn has 6" in error_result.error_text and error_result.button_labels == [
        template.format("6 torches"),
        template.format("1 Torch"),
    ]
    assert "Torch ×6" in await brynn("gear", template.format("all torches"))
    assert "Torch" not in await brynn("gear", "show")


async def test_all_is_no_number_of_new_things(brynn):
    assert "how many" in (await brynn("gear", "take all gems")).error_text


@pytest.mark.parametrize("input_text", ["everything to Brynn", "all to Brynn", "Brynn everything"])
async def test_the_dead_pass_on_everything_at_once(brynn, wat, input_text):
    await brynn("gear", "+2 torches, 1 gp")
    await wat("gear", "+6 torches, leather, 9 gp, 3 sp; wear leather")
    await wat("sheet set", "dead")
    original_texts = [(await member("gear", "show")).text for member in (brynn, wat)]
    gift = await wat("gear", f"give {input_text} character:Wat")
    assert gift.assert_contains("Gives everything to Brynn", "9 gp, 3 sp · Torch ×6 · Leather")
    assert (await brynn("gear", "show")).assert_contains("Gear Torch ×8 · Leather\n", "10 gp, 3 sp")
    assert "nothing to give" in (await wat("gear", f"give {input_text} character:Wat")).error_text
    await wat.click_button(gift, "Undo")
    assert [(await member("gear", "show")).text for member in (brynn, wat)] == original_texts


async def test_looting_points_to_a_gift(brynn, wat):
    await wat("sheet set", "dead")
    assert "/gear give everything to … character:Wat" in (await brynn("gear", "loot Wat")).error_text
    assert "take each thing" in (await brynn("gear", "+rope, loot the orc")).error_text


@pytest.mark.parametrize(
    "input_text",
    [
        "take torch from backpack",
        "take 2 rations out of my pack",
        "pick up Wat's sword",
        "+Wat's lucky charm",
        "find rope, Wat's sword",
        "take rope and Wat's sword",
        "take Wat's 10 gp",
        "take ruby off Wat",
        "take everything from Wat",
        "buy sword from the smith for 5 gp",
    ],
)
async def test_where_a_thing_came_from_is_not_part_of_its_name(brynn, wat, input_text):
    error_result = await brynn("gear", input_text)
    assert "on another sheet" in error_result.error_text and not error_result.button_labels


async def test_a_name_can_say_where_it_is_from(brynn):
    error_result = await brynn("gear", "+2 letters from home")
    assert "Gains letters from home ×2" in await brynn.click_button(error_result, '+2 "letters from home"')
    assert "Parts with" in await brynn("gear", "drop 1 letters from home")
    assert (await brynn("gear", "+thief's tools, dragon's tooth")).assert_contains("Thieves' tools", "dragon's tooth")


@pytest.mark.parametrize("input_text", ["light torch, drop sword, give 50 gp to Wat", "drop sword, use torch"])
async def test_in_a_delve_a_light_is_lit_by_itself(gm, brynn, wat, input_text):
    await brynn("gear", "+2 torches, sword, 50 gp")
    delve = await gm("delve", "none")
    assert "of its own" in (await brynn("gear", input_text)).error_text
    assert "No light" in delve and (await brynn("gear", "show")).assert_contains("Torch ×2 · Sword", "50 gp")


async def test_a_step_after_everything_says_why_it_falls_short(brynn, wat):
    await brynn("gear", "+9 gp")
    assert "After everything that would be no coins" in (await brynn("gear", "give all, 5 gp to Wat")).error_text


async def test_a_word_for_a_count_can_start_a_name(brynn):
    assert (await brynn("gear", "+the one ring, one handed axe")).assert_contains(
        "Gains one ring", "Gains one handed axe"
    )
