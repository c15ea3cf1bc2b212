"""What a player must not learn, and what must not outlast `/forget`."""

import csv
import io
import json

import pytest
from sqlalchemy import select

from bot.storage.schema import metadata

DIFFICULTY_HINTS = ("DC", "Good", "chance", "%", "against", " by ")
CRYPT_ENTRIES = "1-3 the lich's phylactery; 4-6 a false tomb"


async def dump_database(server):
    def read_all_rows(db):
        return repr([db.execute(select(table)).all() for table in metadata.tables.values()])

    return await server.env.bot.database.read(read_all_rows)


@pytest.mark.parametrize("rule", ["ladder", "break21"])
async def test_a_secret_call_shows_a_player_only_their_dice_and_outcome(gm, brynn, rule):
    await gm("settings", rule=rule)
    faces = [6, 6, 6] if rule == "ladder" else [20]
    await brynn("roll", "1d4")
    call = await gm("call", "wis 2 secret")
    await gm.click_button(call, "Roll the rest", faces=faces)

    texts = [
        (await brynn.click_button(call, "Peek")).ephemeral_text,
        (await brynn.click_button(call, "Roll")).ephemeral_text,
    ]
    texts += [(await brynn("log recent")).text, (await brynn("recap")).text]

    for text in texts:
        assert str(faces) in text and "Success" in text
        assert not [hint for hint in DIFFICULTY_HINTS if hint in text], text
    assert (await gm("log recent")).assert_contains("DC 2")
    await gm.click_button(call, "Reveal")
    assert (await brynn("log recent")).assert_contains("DC 2")


async def test_a_typed_answer_to_a_secret_call_hides_the_difficulty(gm, brynn):
    await gm("call", "wis 2 secret")
    text = (await brynn("check", "wis", faces=[1, 1, 2])).ephemeral_text
    assert "Failure · 3d6 [1, 1, 2]" in text and not [hint for hint in DIFFICULTY_HINTS if hint in text]


async def test_a_new_table_is_for_gms(gm, brynn):
    assert (await gm("table add", "Crypt", entries=CRYPT_ENTRIES)).assert_contains("Only GMs can roll it")

    assert (await brynn("table roll", "Crypt")).error_text == (await brynn("table roll", "Crypx")).error_text.replace(
        "x", "t"
    )
    assert "Crypt" not in await brynn("table show")
    for command, option in (("table roll", "name"), ("table show", "name"), ("delve", "wanderers")):
        assert "Crypt" not in await brynn.get_autocomplete_choices(command, option)
        assert "Crypt" in await gm.get_autocomplete_choices(command, option)
    assert (await gm("table roll", "Crypt", faces=[1])).assert_contains("phylactery")


async def test_a_table_for_players_cannot_lead_to_one_for_gms(gm, brynn):
    await gm("table add", "Crypt", entries=CRYPT_ENTRIES)
    assert "only for GMs" in (await gm("table add", "Rumours", entries="1 [[Crypt]]; 2 rain", players=True)).error_text

    await gm.submit_modal(await gm("table add", "Rumours", players=True), "1 sun\n2 rain")
    assert (await brynn("table roll", "Rumours", faces=[2])).assert_contains("rain")


async def test_a_gms_export_has_hidden_rolls_only_on_request(gm, brynn):
    await brynn("roll", "1d6")
    await gm("roll", "1d6 # the ambush", show="secret")

    async def export_log(member, **options):
        return json.loads((await member("log export", **options)).files[0][1])["rolls"]

    assert await export_log(gm) == await export_log(brynn)
    assert "ambush" not in str(await export_log(gm)) and "ambush" in str(await export_log(gm, hidden=True))
    assert "Only a GM" in (await brynn("log export", hidden=True)).error_text


async def test_forget_erases_the_name_of_a_made_up_skill(server, brynn, wat):
    for player in (brynn, wat):
        await player("sheet set", "xylography dex skilled")
    await brynn("check", "xylography")
    await brynn("contest", "xylography vs 12")
    await wat.click_button(await brynn("contest", "xylography vs Wat str"), "Roll")
    await wat.click_button(await wat("forget"), "Delete my data")
    assert "xylography" in await dump_database(server)

    await brynn.click_button(await brynn("forget"), "Delete my data")

    assert "xylography" not in (await dump_database(server)).lower()


async def test_forget_erases_the_skill_that_a_rival_rolled(server, brynn, wat):
    await wat("sheet set", "xylography dex skilled")
    await wat.click_button(await brynn("contest", "str vs Wat xylography"), "Roll")

    await wat.click_button(await wat("forget"), "Delete my data")

    assert "xylography" not in await brynn("log recent")


async def test_a_gms_forget_gives_back_a_players_character(gm, brynn):
    original_text = (await brynn("sheet show")).text
    await gm("sheet set", "npc", character="Brynn")

    prompt = await gm("forget")
    assert prompt.assert_contains("0 characters", "Players get back", "Brynn")
    await gm.click_button(prompt, "Delete my data")

    assert (await brynn("sheet show")).text == original_text


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
async def test_no_cell_of_an_export_is_a_formula_under_any_delimiter(gm, newcomer, delimiter):
    sheet = {"name": "Al;=2+2;x", "notes": 'a\n=1+1\n-2;"@x";\'+3'}
    upload = json.dumps({"format": "tenfoot-sheets", "version": 2, "characters": [sheet]}).encode()
    await newcomer.click_button(await newcomer("sheet import", ("al.json", upload)), "Save")
    (original_file,) = (await newcomer("sheet export")).files

    (export_file,) = (await gm("sheet export", format="csv")).files

    rows = csv.reader(io.StringIO(export_file[1].decode("utf-8-sig"), newline=""), delimiter=delimiter)
    assert not [cell for row in rows for cell in row if cell.strip('" ').startswith(("=", "+", "-", "@"))]
    await gm.click_button(await gm("sheet import", export_file), "Replace")
    assert (await newcomer("sheet export")).files == [original_file]


async def test_a_returned_character_is_numbered_and_joins_no_party(gm, brynn):
    await gm("sheet set", "npc", character="Brynn")
    await brynn("sheet create", "Brynn", stats="STR 3")

    await gm.click_button(await gm("forget"), "Delete my data")

    assert (await brynn("sheet show", "Brynn 2")).assert_contains("STR 17")
    assert "Brynn 2" not in await brynn("party show")


async def test_a_bonus_cannot_probe_a_secret_calls_own(gm, brynn):
    await gm("call", "wis 2 +20 secret")
    assert (await brynn("check", "wis +20")).assert_contains("For the group check")
