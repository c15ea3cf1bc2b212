"""Test that all the text in a command's main option is parsed or rejected, and never ignored."""

import pytest
import simcord


@pytest.fixture
async def ogre(gm):
    """Create an NPC named Ogre."""
    await gm("sheet create", "Ogre", stats="hp 19, ac 5, str 18", npc=True)


def is_hidden(result):
    """Return whether `result` is a secret or blind roll."""
    return result.is_ephemeral or "Peek" in result.button_labels


async def test_a_word_that_may_hide_a_roll_is_asked_about(gm, wat):
    for member, command, input_text, expected_suggestion in [
        (wat, "check", "stealth # sneak secret", "stealth secret # sneak"),
        (wat, "roll", "1d20 # listen blind", "1d20 blind # listen"),
        (gm, "call", "listen # at the door blind", "listen blind # at the door"),
        *((wat, "roll", f"1d20 {word}", "1d20 secret") for word in ("secrte", "secret.", "secretly", "private")),
        *((wat, "roll", f"1d20 {word}", "1d20 secret") for word in ("hidden", "show:private", "[secret]", "sec ret")),
        *((wat, "roll", f"1d20 {word}", "1d20 blind") for word in ("show:gm", "GM only", "don’t show", "blnid")),
        (wat, "roll", "3f6 secrte", "3d6 secret"),
        (wat, "check", "listen 1in6 (blind)", "listen 1in6 blind"),
        (wat, "check", "listen blnid 1in6", "listen 1in6 blind"),
        (wat, "contest", "str vs secrte 14", "str vs 14 secret"),
        (wat, "attack", "5 # backstab secret", "5 secret # backstab"),
        (wat, "table roll", "reaction # goblins blind", "reaction blind # goblins"),
    ]:
        error_result = await member(command, input_text)
        assert error_result.error_text and error_result.button_labels[0] == expected_suggestion
        assert is_hidden(await member.click_button(error_result, expected_suggestion))


async def test_secret_can_be_only_a_word(brynn):
    for command, input_text in [("roll", "1d6 secret passage"), ("check", "find secret passage 2in6")]:
        error_result = await brynn(command, input_text)
        assert error_result.error_text
        for result in (
            await brynn.click_button(error_result, f"{input_text} show:public"),
            await brynn(command, input_text, show="public"),
        ):
            assert not result.is_ephemeral and "secret passage" in result


async def test_plain_labels_are_open_rolls(brynn):
    for input_text in (
        "dex save",
        "# secret door",
        "# the secret passage",
        "# search for secrets",
        "init",
        "hit die",
        "# the show: act two",
    ):
        roll = await brynn("roll", f"1d20+6 {input_text}", faces=[4])
        assert not roll.is_ephemeral and roll.assert_contains(input_text.removeprefix("# "), "= 10")


async def test_a_repeat_is_not_a_label(brynn):
    assert (await brynn("roll", "2#1d6 secret", faces=[1, 2])).is_ephemeral


async def test_an_option_in_a_label_is_asked_about(gm, brynn):
    error_result = await gm("call", "dex # bridge needs half")
    assert error_result.button_labels == ["dex needs half # bridge", 'dex # "bridge needs half"']
    assert "half" in await gm.click_button(error_result, error_result.button_labels[0])
    assert (await brynn("check", "str secret # Door +2")).button_labels[0] == "str secret +2 # Door"
    assert "needs all her weight" in await brynn("check", "str # needs all her weight")


# fmt: off
SUGGESTIONS_BY_INPUT = {
    "2d20hk": "2d20kh", "2d20jh": "2d20kh", "1d1oo": "1d100", "1doo": "1d00", "1d8_str": "1d8+str", "1dx": None,
    "4cod": None, "1d8 strr": "1d8+str", "1d20 advantge": "2d20kh1", "1d20 disad": "2d20kl1",
    "1d20 with dis": "2d20kl1", "2d20 best": "2d20kh1", "2d20 take highest": "2d20kh1", "4d6 best three": "4d6kh3",
    "4d6 droplowest": "4d6dl1", "2d6 ! sword": "2d6 # sword", "2-8": "2d4", "2-7": "1d6+1", "-d20": "d20",
    "3f6": "3d6", "3dd6": "3d6", "4d6hk3": "4d6kh3", "6z3d6": "6x3d6", "1d2o": "1d20", "d100%": "d100",
    "1d8+srt": "1d8+str", "2d6r<=2": "2d6ro<=2", "4d6-L": "4d6dl1", "2d6 t7": "2d6>=7", "1d20 under 14": "1d20<=14",
    "4d6 drop 1": "4d6dl1", "3d6 six times": "6x3d6", "4d6 drop lowest six times": "6x4d6dl1",
    "1d20+5 adv # Hit": "2d20kh1+5 # Hit", "Attack 1d20+1": "1d20+1 # Attack", "1d6; 3f6": "1d6; 3d6",
}
# fmt: on


async def test_unclear_dice_are_refused_with_the_nearest_notation(brynn):
    for input_text, expected_suggestion in SUGGESTIONS_BY_INPUT.items():
        error_result = await brynn("roll", input_text)
        assert error_result.error_text and error_result.button_labels[:1] == (
            [expected_suggestion] if expected_suggestion else []
        ), input_text
    assert "no rolls" in (await brynn("log recent")).error_text


async def test_dice_as_books_print_them(brynn):
    assert (await brynn("roll", "1d6×1,000gp", faces=[3])).assert_contains("gp", "= 3000")
    assert "min 1 = 1" in await brynn("roll", "1d4-1 min 1", faces=[1])
    assert "min 1 = 3" in await brynn("roll", "1d4-1 (minimum 1)", faces=[4])
    assert "1 to 3" in await brynn("odds", "1d4-1 min 1")
    assert (await brynn("roll", "(Attack) 1d20+1", faces=[9])).assert_contains("Attack", "= 10")


async def test_a_character_typed_into_the_option(gm, brynn, wat, ogre):
    await gm("sheet create", "Old Hob", stats="str 3, cha 18, hp 5, club 1d4")
    await gm("sheet create", "Guide", stats="str 9")
    assert (await gm("roll", "1d8+str character:Brynn", faces=[5])).assert_contains("Brynn", "= 7")
    for input_text in ("character:Old Hob", "character: old hob", "char:“Old Hob”", "charcter:Old Hob"):
        assert (await gm("roll", f"1d8+str {input_text} # Smash", faces=[5])).assert_contains("Old Hob", "Smash", "= 2")
    for command, input_text in [
        ("check", "str"),
        ("contest", "str vs 9"),
        ("attack", "5"),
        ("hp", "-1"),
        ("odds", "str"),
    ]:
        assert "Old Hob" in await gm(command, f"{input_text} character:Old Hob")
    assert "+3 = 3" in await gm("table roll", "reaction cha character:Old Hob", faces=[3, 3, 3])
    assert (await gm("odds", "str character:Ogre")).is_ephemeral
    assert "another player's" in (await wat("roll", "1d8+str character:Brynn")).error_text
    assert "character option" in (await gm("roll", "1d8+str as Brynn")).error_text
    assert "twice" in (await gm("check", "str character:Wat", character="Brynn")).error_text
    for member in (wat, wat.in_dm):
        assert "new character: Bob" in await member("roll", "3d6 # new character: Bob")


async def test_a_save_takes_a_modifier_and_not_a_large_dc(gm, wat):
    assert "unclear" in (await gm("call", "save poison dc 15")).error_text
    error_result = await wat("check", "save poison dc 15")
    assert error_result.error_text and error_result.button_labels == ["save poison", "save poison score 15"]
    assert "14 against 15" in await wat("check", "save spells +wis", faces=[15])
    assert "as a number" in (await wat("check", "spells +wis score 15")).error_text


async def test_words_that_the_grammar_says_another_way(gm, wat):
    for member, command, input_text, expected_suggestion in [
        (wat, "check", "str hard", "str dc 2"),
        (wat, "check", "stealth dc:easy", "stealth dc -1"),
        (wat, "check", "search hard 2in6", "search dc 2 2in6"),
        (wat, "check", "str Force the Door good", "str good # Force the Door"),
        (wat, "check", "stelth", "stealth"),
        (gm, "call", "dex half", "dex needs half"),
        (gm, "call", "dex needs hlaf", "dex needs half"),
        (gm, "call", "stealth half", "stealth needs half"),
        (wat, "attack", "5 dager", "5 dagger"),
        (wat, "attack", "5 1d8 +2", "5 1d8+2"),
        (wat, "hp", "2", "-2"),
        (wat, "table roll", "reacton +1 # Orcs", "Reaction +1 # Orcs"),
        (gm, "attack", "Wta 1d6", None),
    ]:
        error_result = await member(command, input_text)
        assert error_result.error_text and error_result.button_labels[:1] == (
            [expected_suggestion] if expected_suggestion else []
        ), input_text


async def test_quotes_of_any_style(gm, wat, ogre):
    await wat("sheet set", 'skill "stone lore" 14')
    for quotes in ('""', "“”", "‘’", "''", "«»", "„“"):
        assert "stone lore" in await wat("check", "stone lore".join(quotes) + " 2", faces=[3, 3, 3])
        assert "sling" in await wat("attack", "5 " + "sling".join(quotes), faces=[1])
        assert "Ogre" in await gm("hp", "-1 " + "Ogre".join(quotes))
        assert "Reaction" in await wat("table roll", "reaction".join(quotes) + " +1", faces=[3, 3, 3])


async def test_mentions_become_names(server, gm, brynn, wat):
    role, emoji = server.guild.create_role("Guards"), "<:wolf:1234567890123456789>"
    label = f"{wat.mention} in <#{server.create_channel('crypt').id}> with <@&{role.id}>{emoji}"
    for command, input_text in [("roll", "1d6"), ("roll", "1d6 #"), ("check", "str #"), ("table roll", "reaction #")]:
        assert "Wat's player in crypt with Guards wolf" in await brynn(command, f"{input_text} {label}")
    assert "Grey wolf" in await brynn("sheet create", f"Grey{emoji}", stats="str 9")
    assert "a wolf" in await gm("table add", "Beasts", entries=f"a {emoji}; a bear")
    assert "unknown member" in await brynn("roll", "1d6 # <@1234567890123456789>")


async def test_a_nickname_is_never_part_of_the_command(server, gm, brynn, wat):
    member_named_like_dice = server.add_member("Bob; 5d20")
    member_named_like_option = server.add_member("character:Wat")
    assert "for Bob 5d20" in await brynn("roll", f"1d6 # for {member_named_like_dice.mention}", faces=[3])
    await gm("hp", f"-3 # thrown by {member_named_like_option.mention}")
    assert "HP 4/4" in await wat("sheet show")


async def test_names_that_discord_sends_along_are_used(brynn, monkeypatch):
    original_build_options, user_id = simcord.interactions.build_options, "1234567890123456789"
    user = {"id": user_id, "username": "sam", "discriminator": "0", "avatar": None}

    def build_options_with_member(*args, **kwargs):
        return original_build_options(*args, **kwargs)[0], {"users": {user_id: user}, "members": {user_id: member}}

    member = {"nick": "Samwise", "roles": [], "flags": 0}
    monkeypatch.setattr(simcord.interactions, "build_options", build_options_with_member)
    assert "for Samwise" in await brynn("roll", f"1d6 # for <@{user_id}>")


async def test_a_mentioned_member_is_challenged_or_called_on(gm, brynn, wat):
    for input_text in (f"str vs {wat.mention}", f"str vs {wat.mention} dex # tug", f"str opponent:{wat.mention}"):
        challenge = await brynn("contest", input_text)
        assert "Brynn challenges Wat" in challenge and ("against dex" in challenge) == ("dex" in input_text)
    assert "one member" in (await brynn("contest", f"str vs {wat.mention} {gm.mention}")).error_text
    for input_text in (f"dex {wat.mention} # for {brynn.mention}", f"dex who:{wat.mention} # for {brynn.mention}"):
        call = await gm("call", input_text)
        assert call.assert_contains("Waiting for Wat", "for Brynn's player")
        assert [user.id for user in call.public_message.message.mentions] == [wat.actor.id]


async def test_a_hint_about_a_named_character_acts_on_that_one(gm, ogre):
    await gm("sheet create", "Guide", stats="hp 5")
    assert "/sheet set hp 30 character:Ogre" in (await gm("hp", "=30 Ogre")).error_text
    assert "character:Ogre" in (await gm("check", "dex", character="Ogre")).error_text
    assert (await gm("sheet set", "hp 30 character:Ogre")).assert_contains("Ogre", "30/30")
    assert "HP 5/5" in await gm("sheet show")


async def test_two_characters_of_one_name(gm, brynn, wat):
    await brynn("sheet create", "Hob", stats="hp 5, ac 9, str 9")
    await wat("sheet create", "Hob", stats="hp 8, ac 2, str 9")
    error_result = await gm("hp", "=4 Hob")
    second_suggestion = error_result.button_labels[1]
    assert second_suggestion.startswith("=4 Hob #") and "8 → 4" in await gm.click_button(
        error_result, second_suggestion
    )
    hob_reference = second_suggestion.removeprefix("=4 ")
    assert (await gm("hp", f"-1 {hob_reference} # a rat")).assert_contains("4 → 3", "a rat")
    assert "AC 2" in await gm("attack", f"{hob_reference} 1d6", faces=[1])
    assert "challenges Hob" in await gm("contest", f"str vs {hob_reference}", character="Brynn")


async def test_hit_points_and_names(gm, brynn, wat, ogre):
    error_result = await gm("hp", "-1 Orge")
    assert (
        "Did you mean Ogre?" in error_result.error_text
        and "19 → 18" in (await gm.click_button(error_result, "-1 Ogre")).ephemeral_text
    )
    assert "Ogre" not in (await brynn("hp", "-1 Orge")).error_text
    await wat("sheet create", "Max", stats="hp 6")
    assert "13 → 9" in await brynn("hp", "-4 hp")
    assert "9 → 13" in await brynn("hp", "max")
    assert "6 → 4" in await gm("hp", "Max takes 2")
    assert "4 → 5" in await gm("hp", "heal Max 1")
    assert "cannot be hidden" in (await brynn("hp", "-1 secret")).error_text


async def test_a_table_takes_a_label_and_its_adjustments_in_any_order(brynn):
    assert (await brynn("table roll", "reaction +1 # Goblins", faces=[3, 3, 3])).assert_contains("Goblins", "+1 = 1")
    assert "+1 = 1" in await brynn("table roll", "reaction +2 cha", faces=[3, 3, 3])


async def test_a_command_that_is_pasted_whole(brynn):
    assert "DC 2" in await brynn("check", "/check stat:str dc:2", faces=[3, 3, 3])
    assert "= 6" in await brynn("roll", "`1d20+2`", faces=[4])


@pytest.mark.parametrize(
    ("command", "input_text", "expected_labels"),
    [
        ("hp", "=10/13", ["=10"]),
        ("hp", "5/13", ["=5"]),
        ("hp", "-3 -2", ["-3+2", "-(3-2)"]),
        ("check", "listen 1-2", ["listen 2in6", "listen dc 1 -2"]),
        ("attack", "5 1d8 adv", ["5 1d8 bonus +1"]),
        ("attack", "5 # +2 flanking", ["5 +2 # flanking", '5 # "+2 flanking"']),
        ("table roll", "reaction # +1", ["reaction +1", 'reaction # "+1"']),
    ],
)
async def test_numbers_that_could_be_read_two_ways(brynn, command, input_text, expected_labels):
    error_result = await brynn(command, input_text)
    assert error_result.error_text and error_result.button_labels == expected_labels


@pytest.mark.parametrize(
    "visibility_text",
    ["# secret roll", "# blind check", "# (secret) listen", "# secret: listen", "priv", "only me", "not public"],
)
async def test_other_ways_to_ask_for_secrecy(brynn, visibility_text):
    assert (await brynn("roll", f"1d20 {visibility_text}")).is_ephemeral


async def test_a_suggestion_can_open_a_form(brynn):
    assert "STR 17" in (await brynn.click_button(await brynn("sheet edit", "Brinn"), "Brynn")).modal_text
