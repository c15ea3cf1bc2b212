"""Test the pages of a menu that has more choices than Discord allows."""


async def test_a_long_menu_has_private_pages_that_outlive_a_restart(server, gm):
    rows = "".join(f"\nHero {number},5,9" for number in range(10, 70))
    await gm.click_button(await gm("sheet import", ("party.csv", f"Name,HP,AC{rows}".encode())), "Save")
    listing = await gm("sheet list")
    assert len(listing.menu_labels) == 25

    page = await gm.click_button(listing, "More choices")
    assert page.is_ephemeral and page.assert_contains("Page 2 of 3") and page.button_labels == ["Previous", "Next"]
    await server.restart()
    await gm.click_button(page, "Next")
    assert page.button_labels == ["Previous"] and page.menu_labels == [f"Hero {number}" for number in range(60, 70)]

    assert (await gm.select_option(page, "Hero 69")).assert_contains("Hero 69")
    assert (await gm("sheet show")).assert_contains("Hero 69")
