"""A fight holds 40 characters, however the 41st arrives."""

import pytest

STATS = "STR 9, HP 5, AC 9"


@pytest.fixture
def start_full_fight(gm):
    async def start():
        rows = "".join(f"\nZed {number},5,9" for number in range(10, 50))
        await gm.click_button(await gm("sheet import", ("party.csv", f"Name,HP,AC{rows}".encode())), "Save")
        return await gm("fight", "2 goblins")

    return start


async def test_a_newcomer_to_a_full_fight_is_refused(server, gm, newcomer, start_full_fight):
    await newcomer.with_channel(server.create_channel())("sheet create", "Abe", stats=STATS)
    card = await start_full_fight()

    results = [
        await newcomer("sheet create", "Ace", stats=STATS),
        await newcomer("party add", "Abe"),
        await newcomer("sheet use", "Abe"),
        await newcomer.click_button(card, "Attack"),
    ]

    assert all("at most 40" in result.error_text for result in results)
    assert not (await newcomer("check", "str")).is_ephemeral
    assert "Abe" not in await gm("party show")
    await gm("party remove", "Zed 10")
    assert not (await newcomer("party add", "Abe")).is_ephemeral


@pytest.mark.parametrize(
    ("departure", "arrival"),
    [(("sheet delete", "Abe"), ("sheet restore", "Abe")), (("sheet set", "dead"), ("sheet set", "not dead"))],
)
async def test_a_character_cannot_return_to_a_full_fight(server, newcomer, start_full_fight, departure, arrival):
    await newcomer("sheet create", "Abe", stats=STATS)
    await newcomer(*departure)
    await start_full_fight()

    assert "at most 40" in (await newcomer.with_channel(server.create_channel())(*arrival)).error_text


async def test_a_threads_full_fight_limits_its_parents_party(server, gm, newcomer):
    rows = "".join(f"\nZed {number},5,9" for number in range(10, 50))
    await gm.click_button(await gm("sheet import", ("party.csv", f"Name,HP,AC{rows}".encode())), "Save")
    await gm.with_channel(server.create_thread())("fight", "2 goblins")

    assert "at most 40" in (await newcomer("sheet create", "Abe", stats=STATS)).error_text
