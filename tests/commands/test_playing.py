"""Test that a member's active character never changes without a notice."""


async def test_someone_taken_out_of_the_party_stays_out(gm, brynn, ysolde):
    await gm("party remove", "Ysolde")
    await ysolde("roll", "6x3d6")
    await ysolde("check", "str")
    await gm("hp", "-1 Ysolde")
    call = await gm("call", "str")
    assert "/party add" in (await ysolde.click_button(call, "Roll")).error_text
    assert "Ysolde" not in await gm("party show") and "Ysolde" not in call
    assert "has joined" in await ysolde("party add", "Ysolde")
    assert "Ysolde" in await gm("party show")


async def test_a_gm_plays_nobody_until_they_choose_to(gm):
    await gm.click_button(
        await gm.submit_modal(await gm("sheet import"), "Name,STR,HP,AC\nAl,18,5,4\nWat,9,4,5"), "Save"
    )
    assert "Monster" in await gm("attack", "Wat 1d8")
    assert (await gm("hp", "-2")).error_text
    await gm("sheet use", "Al")
    assert "Al takes 2" in await gm("hp", "-2")


async def test_an_npc_can_be_unpinned(gm):
    await gm("sheet create", "Ogre", stats="hp 19, club 1d10", npc=True)
    await gm("sheet use", "Ogre")
    assert "Ogre" in await gm("attack", "5")
    assert "play nobody" in await gm("sheet use", "nobody")
    assert "Monster" in await gm("attack", "5 1d6")


async def test_a_gift_changes_nobodys_character_unsaid(gm, brynn, wat):
    assert (await gm("sheet give", "Wat", player=brynn)).assert_contains(
        "still plays Brynn", "Wat's player now plays nobody"
    )
    assert "Brynn · STR 17" in await brynn("check", "str")


async def test_deleting_a_character_says_whom_they_now_play(brynn):
    await brynn("sheet create", "Dobbs", stats="str 9")
    assert "You now play Brynn" in await brynn("sheet delete", "Dobbs")
    assert "You now play nobody" in await brynn("sheet delete", "Brynn")


async def test_a_gms_bare_restore_brings_back_only_their_own(gm, brynn):
    await gm("sheet create", "Guide", stats="str 9")
    await gm("sheet delete", "Guide")
    await brynn("sheet delete", "Brynn")
    assert "Restored Guide" in await gm("sheet restore")
    assert "give its name" in (await gm("sheet restore")).error_text


async def test_a_character_that_was_an_npc_for_a_while_goes_back_to_its_player(gm, brynn):
    await gm("sheet set", "npc", character="Brynn")
    assert "no character" in (await brynn("check", "str")).error_text
    assert "goes back to Brynn's player" in await gm("sheet set", "no npc", character="Brynn")
    assert "Brynn · STR 17" in await brynn("check", "str")


async def test_the_list_names_owners_and_its_menu_switches_character(gm, brynn):
    await brynn("sheet create", "Dobbs", stats="str 9")
    sheet_list = await gm("sheet list")
    assert "Brynn's player" in sheet_list and "<@" not in sheet_list
    assert "You now play Brynn" in await brynn.select_option(await brynn("sheet list"), "Brynn")
    assert "Brynn · STR 17" in await brynn("check", "str")
