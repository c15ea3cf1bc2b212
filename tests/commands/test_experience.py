"""Test `/xp` and the Level up button."""

from bot.storage.location import Location
from bot.storage.queries import experience


async def award_xp(gm, input_text):
    """Send `/xp` with `input_text`, click Award, and return the response."""
    return await gm.click_button(await gm("xp", input_text), "Award")


async def test_an_award_is_shown_and_then_given_once(gm, brynn, wat, ysolde):
    await brynn("sheet create", "Hob", stats="fighter 1, str 8, retainer")
    preview = await gm("xp", "1,400")
    assert preview.is_ephemeral and preview.assert_contains(
        "Brynn +385 (+10%) · now 2,385", "Hob +157 (retainer · -10%)", "Wat +385"
    )
    assert "XP" not in await wat("sheet show")
    await gm.click_button_twice(preview, "Award")
    assert "XP 385 of 1,200" in await wat("sheet show")


async def test_one_award_never_gives_two_levels(gm, wat):
    assert (await award_xp(gm, "9000 Wat")).assert_contains(
        "+2,399 of a share of 9,900 (+10%)", "at most one level", "lost"
    )
    assert "lost" not in await gm("xp", "1 Wat")


async def test_a_level_is_taken_once_and_says_what_changed(gm, brynn, newcomer):
    await newcomer("sheet create", "Bree", stats="thief 2, S9 I9 W9 D9 C13 Ch9, hp 3/6, ac 7")
    award = await award_xp(gm, "1200 Bree")
    assert "None of your" in (await brynn.click_button(award, "Level up")).error_text
    await newcomer("sheet set", "xp 9000")
    level_up = await newcomer.click_button(award, "Level up", faces=[3])
    assert (
        level_up.assert_contains("level 3", "HP 6 → 10", "listen 2-in-6 → 3-in-6", "roll #")
        and not level_up.is_ephemeral
    )
    assert "None of your" in (await newcomer.click_button(award, "Level up")).error_text
    assert "level changed since" in (await gm.click_button(award, "Undo")).error_text
    assert "level 4" in await newcomer.click_button(level_up, "Level up")
    assert "already" in (await newcomer.click_button(level_up, "Level up")).error_text


async def test_typed_numbers_stand_until_the_change_is_accepted(gm, brynn):
    await brynn("sheet set", "level 3, xp 8000")
    level_up = await brynn.click_button(await brynn("sheet show"), "Level up", faces=[1])
    assert level_up.assert_contains("attack +0 → +2", "not changed: poison save 12 → 10")
    assert "against 12" in await brynn("check", "save poison")
    await brynn.click_button(level_up, "Use the new numbers")
    assert "against 10" in await brynn("check", "save poison")
    assert "from the sheet" in await brynn("check", "listen")


async def test_the_party_gets_what_it_banked_and_undo_puts_it_back(server, gm, brynn, wat):
    thread = server.create_thread()
    location = Location(server.guild.id, thread.id, server.channel.id)
    await server.env.bot.database.write(lambda db: experience.insert_banked_xp(db, location, 1, 200))
    assert "banked" not in await gm("xp", "100 Wat")
    first_preview, second_preview = await gm("xp", "800"), await gm("xp", "0")
    award = await gm.click_button(first_preview, "Award")
    assert award.assert_contains("1,000 XP", "200 of it banked")
    assert "has changed" in (await gm.click_button(second_preview, "Award")).error_text
    await award_xp(gm, "100 Wat")
    await gm.click_button(award, "Undo")
    assert "XP 110 " in await wat("sheet show") and "200 XP" in await gm("xp", "0")


async def test_undo_on_a_sheet_that_kept_no_xp_leaves_what_its_level_took(gm, brynn):
    first_award = await award_xp(gm, "100")
    await award_xp(gm, "200")
    await gm.click_button(first_award, "Undo")
    assert "XP 2,220 " in await brynn("sheet show")


async def test_the_dead_get_no_share(gm, brynn, wat):
    await wat("sheet set", "dead")
    assert "Wat" not in await gm("xp", "100")


async def test_a_level_shows_con_and_new_spells(newcomer):
    await newcomer("sheet create", "Tuck", stats="cleric 1, S9 I9 W9 D9 C5 Ch9, hp 4, ac 4, xp 1500")
    level_up = await newcomer.click_button(await newcomer("sheet show"), "Level up", faces=[4])
    assert level_up.assert_contains(
        "HP 4 → 6", "with CON: 1d6 [4] - 2 min 1 = 2", "Spells a day: 1 of level 1", "/prepare list"
    )
