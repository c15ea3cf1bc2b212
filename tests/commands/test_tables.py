"""Test `/table`."""

from bot.services import tables

WANDERING_ENTRIES = "1-3 goblins; 4-5 [[2d6]] rats; 6 an ogre"


async def test_the_ladder_tables_are_read_at_the_ladder_plus_the_modifier(newcomer):
    for name in ("reaction", "retainer", "morale", "weather", "turning"):
        assert (await newcomer("table roll", name, modifier=-3, faces=[5, 5, 4])).assert_contains("+1 Fair", "= -2")
        assert "7 entries" in await newcomer("table show", name)
    assert (await newcomer("table roll", "reaction +2", faces=[6, 6, 6])).assert_contains("read as 3", "Delighted")


async def test_charisma_adjusts_each_reaction_table_in_its_own_way(brynn):
    for cha, expected_total in [(3, 5), (4, 6), (8, 6), (13, 8), (17, 8), (18, 9)]:
        assert f"= {expected_total}" in await brynn("table roll", "2d6 reaction", cha=cha, faces=[3, 4])
    assert "+3 = 3" in await brynn("table roll", "reaction cha 18", faces=[3, 3, 3])
    assert "+2 = 2" in await brynn("table roll", "reaction cha:13 modifier:1", faces=[3, 3, 3])
    assert "-1 = 6" in await brynn("table roll", "2d6 reaction cha", faces=[3, 4])


async def test_a_mistaken_roll_is_explained(newcomer):
    for name, options, expected_error in [
        ("reacton", {}, "Did you mean Reaction?"),
        ("reaction +1", {"modifier": 2}, "twice"),
        ("reaction cha 0", {}, "1 to 25"),
        ("reaction cha 99", {}, "1 to 25"),
        ("reaction cha", {}, "no character"),
    ]:
        assert expected_error in (await newcomer("table roll", name, **options)).error_text


async def test_players_roll_on_a_servers_table_but_cannot_read_it(gm, brynn):
    assert "3 entries" in (await gm("table add", "Wandering", entries=WANDERING_ENTRIES, players=True)).ephemeral_text
    assert "7 rats" in await brynn("table roll", "wandering", faces=[4, 3, 4])
    assert "Only a GM" in (await brynn("table show", "wandering")).error_text
    assert "Wandering" in await brynn("table show")
    assert b"ogre" not in (await brynn("log export")).files[0][1]


async def test_a_tables_own_name_wins_over_a_modifier_or_show(gm):
    for name in ("Sword +1", "Dark secret"):
        await gm("table add", name, entries="first; second")
        roll = await gm("table roll", name, faces=[1])
        assert "first" in roll and not roll.is_ephemeral


async def test_gaps_overlaps_and_taken_names_are_refused(gm):
    for name, entries, expected_error in [
        ("Gap", "1-2 goblins; 4-6 rats", "3"),
        ("Overlap", "1-4 goblins; 4-6 rats", "4"),
        ("Weather", WANDERING_ENTRIES, "already"),
    ]:
        assert expected_error in (await gm("table add", name, entries=entries)).error_text
    assert "not both" in (await gm("table add", "Both", entries=WANDERING_ENTRIES, file=("t.txt", b"a\nb"))).error_text
    assert await gm.get_autocomplete_choices("table delete", "name") == []


async def test_the_form_keeps_a_refused_table(gm):
    error_result = await gm.submit_modal(await gm("table add", "Loot", dice="1d6"), "1-3 copper\n4-5 silver")
    assert "6" in error_result.error_text
    reopened_modal = await gm.click_button(error_result, "Fix it")
    assert "Added Loot" in await gm.submit_modal(reopened_modal, f"{reopened_modal.modal_text}\n6 gold")


async def test_deleting_gives_a_file_that_adds_it_back(gm):
    add_result = await gm("table add", "Loot", entries="2-6 copper; 7-12 [[1d4]] gold", dice="1d4+1d8")
    delete_result = await gm("table delete", "loot")
    assert "No table" in (await gm("table roll", "loot")).error_text
    assert (await gm("table add", "Loot", file=delete_result.files[0])).text == add_result.text
    assert "built in" in (await gm("table delete", "weather")).error_text


async def test_a_long_table_comes_with_a_file(gm):
    rows = "\n".join(f"{number},A room that is numbered {number}" for number in range(1, 501))
    add_result = await gm("table add", "Rooms", file=("rooms.csv", rows.encode()))
    assert "more" in add_result and b"numbered 500" in add_result.files[0][1]


async def test_sixty_tables_and_the_limit(gm, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TABLES_PER_SERVER", 60)
    names = [f"Level {number:02}" for number in range(60)]
    for name in names:
        await gm("table add", name, entries="this; that")
    assert (await gm("table show")).assert_contains(*names)
    choices = await gm.get_autocomplete_choices("table roll", "name")
    assert len(choices) == 25 and "42 more" in choices[-1]
    assert "at most 60" in (await gm("table add", "One more")).error_text


async def test_a_player_cannot_read_a_table_by_rolling_it_in_secret(gm, brynn):
    await gm("table add", "Secret plot", entries="the butler; the mayor", players=True)
    assert "Only a GM" in (await brynn("table roll", "secret plot +9 secret")).error_text
    assert "the mayor" in (await gm("table roll", "secret plot +9 secret")).ephemeral_text
    assert "with its sign" in (await gm("table roll", "morale 8")).error_text


async def test_the_reply_shows_each_entrys_chance(gm):
    add_result = await gm("table add", "Mood", entries="2-5 angry; 6-8 wary; 9-12 kind; 13 devoted", dice="2d6+mod")
    assert add_result.assert_contains("angry (28%)", "wary (44%)", "devoted (only with a modifier)")


async def test_one_column_is_rolled_alone(gm, brynn):
    rows = b"|d2|Level 1|Level 2|\n|-|-|-|\n|1|[[2d6]] rats|[[1d4]] ghouls|\n|2|bats|a wight|"
    assert "Dungeon Level 1" in await gm("table add", "Dungeon", file=("dungeon.md", rows), players=True)
    assert "Level 1: bats · Level 2: a wight" in await brynn("table roll", "dungeon", faces=[2])
    roll = await brynn("table roll", "dungeon level 2 -1", faces=[2, 3])
    assert roll.assert_contains("Dungeon Level 2", "3 ghouls") and "rats" not in roll
    assert await brynn.get_autocomplete_choices("table roll", "name", "dung") == [
        "Dungeon",
        "Dungeon Level 1",
        "Dungeon Level 2",
    ]
    assert b"rats" not in (await brynn("log export")).files[0][1]
    assert "Only a GM" in (await brynn("table show", "dungeon level 1")).error_text
    assert "Only a GM" in (await brynn("table roll", "dungeon level 1 secret")).error_text
    assert "No table" in (await gm("table delete", "dungeon level 1")).error_text
    delete_result = await gm("table delete", "dungeon")
    await gm("table add", "Crypt", file=delete_result.files[0], players=True)
    assert "a wight" in await brynn("table roll", "crypt level 2", faces=[2])
