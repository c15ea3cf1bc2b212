"""Test `/game` with the example packs in docs/packs.md."""

import re
from pathlib import Path

import pytest

EXAMPLE_PACKS = re.findall(r"```toml\n(.*?)```", (Path(__file__).parents[2] / "docs/packs.md").read_text("utf-8"), re.S)
WITCH_PACK, HEATH_PACK, ONE_SAVE_PACK = EXAMPLE_PACKS


async def activate_pack(gm, text, **options):
    """Import the pack TOML `text`, select it with `/game use`, and return that response."""
    await gm.click_button(await gm("game import", ("pack.toml", text.encode())), "Save")
    return await gm("game use", re.search(r'name = "(.*)"', text)[1], **options)


async def test_a_house_class_is_ten_lines(gm, newcomer):
    assert len(WITCH_PACK.strip().splitlines()) <= 10
    assert "New classes.Witch" in await gm("game import", ("pack.toml", WITCH_PACK.encode()))
    await activate_pack(gm, WITCH_PACK)
    card = await newcomer("sheet create", "Meg")
    await newcomer.click_button(card, "Witch")
    assert card.assert_contains("Witch 1", "hide 2-in-6", "poison 13") and "casts Sleep" in await newcomer(
        "cast", "sleep"
    )


async def test_other_saves_ascending_ac_and_a_house_class_play_through_the_same_commands(gm, newcomer):
    await activate_pack(gm, HEATH_PACK)
    card = await newcomer("sheet create", "Ash, warden 1, S10 I10 W10 D10 C10 Ch10", faces=[8, 6, 6, 6])
    await newcomer.click_button(card, "Starting kit")
    assert (
        card.assert_contains("Warden 1", "doom 11", "blast 14", "AC 15") and "[" not in card.text.partition("\n\n")[0]
    )
    call = await gm("call", "save doom")
    await newcomer.click_button(call, "Roll", faces=[11])
    assert call.assert_contains("doom save", "Success, only just")
    assert "at Ash, AC 15\n" in await gm("attack", "Ash 1d6")
    assert "against AC 12\n" in await newcomer("attack", "12")
    await newcomer("sheet set", "save blast 9")
    assert "against 9" in await newcomer("check", "blast")
    award = await gm.click_button(await gm("xp", "2200"), "Award")
    assert "level 2" in await newcomer.click_button(award, "Level up")


async def test_a_game_can_have_one_save(gm, newcomer):
    await activate_pack(gm, ONE_SAVE_PACK)
    await newcomer("sheet create", "Al, adventurer 1")
    assert "against 15" in await newcomer("check", "save")


async def test_changing_games_loses_nothing_and_changes_no_past_roll(gm, newcomer):
    await activate_pack(gm, HEATH_PACK)
    await newcomer("sheet create", "Ash, warden 2, save doom 5")
    await newcomer("gear", "+100 gp, buy sword")
    roll_result, sheet = await newcomer("check", "save blast"), (await newcomer("sheet show")).text
    for game in ("none", "bx"):
        await gm("game use", game)
        modal_result = await newcomer("sheet edit")
        assert "Nothing changed" in await newcomer.submit_modal(modal_result, modal_result.modal_text)
        assert roll_result.markdown in (await newcomer("log recent")).markdown
    await gm("game use", "Heath")
    assert (await newcomer("sheet show")).text == sheet


async def test_a_game_has_the_scopes_of_the_settings(server, gm, newcomer):
    other_channel = server.create_channel()
    await gm.with_channel(other_channel)("game use", "none", scope="channel")
    assert not (await newcomer.with_channel(other_channel)("sheet create", "Plain")).button_labels
    assert "Fighter" in (await newcomer("sheet create", "Classy")).button_labels


async def test_what_is_exported_can_be_edited_and_imported(gm):
    [(_, text)] = (await gm("game export")).files
    assert "built in" in (await gm("game import", ("pack.toml", text))).error_text
    preview = await gm("game import", ("pack.toml", text.replace(b'name = "bx"', b'name = "Mine"')))
    assert "Changed" not in preview and "Left out" not in preview
    await gm.click_button(preview, "Save")
    save_result = await gm.click_button(await gm("game import", ("pack.toml", WITCH_PACK.encode())), "Save")
    assert b'name = "Mine"' in save_result.files[0][1]


@pytest.mark.parametrize(
    ("lines", "expected_error"),
    [
        (
            "[classes.Thief]\nhit_dye = 6",
            "classes.Thief.hit_dye is not a key that a pack has there. Did you mean hit_die?",
        ),
        ('[classes.thief]\nhit_die = "six"', "classes.Thief.hit_die is 'six'"),
        ("[classes.Witch]\nhit_die = 4", "classes.Witch.xp is missing"),
        ("[classes.Thief]\nxp = [0, 9, 8]", "classes.Thief: Its xp should start at 0 and rise"),
        ("[classes.Thief]\nsaves.luck = 12", "classes.Thief.saves names 'luck'"),
        (
            '[classes.Thief]\nskills.climb = ["5%", "often"]',
            "classes.Thief.skills.climb, value 2: It should be a chance",
        ),
        ('[classes.Witch]\nlike = "Hag"', "classes.Witch.like names 'Hag'"),
        ('[equipment]\nWhip = { price = "3 zl" }', "equipment.Whip.price names 'zl'"),
        ('[equipment]\nWhip = { price = "3 gp", damage = "9999d6" }', "equipment.Whip.damage: It should be a few"),
        ('without = ["classes.Gnome"]', "without names 'classes.Gnome'"),
        ("[classes.Thief]\nslots = [[1]]", "classes.Thief: It has slots, so it needs spells"),
        ('saves.death.name = "spells"', "Two of the saves"),
        ("classes = 3", "classes is '3'"),
        ("[classes", "not valid TOML"),
        ("a = " + "[" * 5000, "nested"),
        ("#" * 200_001, "limit of 200 KB"),
    ],
    ids=lambda value: value[:30],
)
async def test_a_bad_pack_is_refused_with_its_key_and_changes_nothing(gm, lines, expected_error):
    await activate_pack(gm, WITCH_PACK)
    invalid_pack = f'name = "Bad"\nextends = "bx"\n{lines}'
    assert expected_error in (await gm("game import", ("pack.toml", invalid_pack.encode()))).error_text
    assert (await gm("game export")).files[0][1] == WITCH_PACK.encode()


async def test_the_preview_names_the_channels_whose_game_would_change(server, gm):
    upload = ("pack.toml", HEATH_PACK.encode())
    assert "changes the game" not in await gm("game import", upload)
    playing, dice_only = server.create_channel("playing"), server.create_channel("dice")
    await activate_pack(gm.with_channel(playing), WITCH_PACK, scope="channel")
    await gm.with_channel(dice_only)("game use", "none", scope="channel")
    assert f"Saving changes the game in <#{playing.id}>." in (await gm("game import", upload)).markdown
    await gm("game use", "Coven")
    assert f"in every channel except <#{dice_only.id}>." in (await gm("game import", upload)).markdown


@pytest.mark.parametrize("scope", ["server", "channel"])
async def test_resetting_the_settings_keeps_the_game(gm, scope):
    await gm("game use", "none", scope=scope)
    await gm("settings", in6_base=4, scope=scope)
    assert (await gm("settings", reset=True, scope=scope)).assert_contains("Game: none", "X-in-6 base: 2")


async def test_a_channel_can_follow_the_servers_game_again(gm):
    await gm("game use", "bx", scope="channel")
    assert (await gm("game use", "none")).assert_contains("Game: bx")
    assert (await gm("game use", "inherit", scope="channel")).assert_contains("Game: none")
