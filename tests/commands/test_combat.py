"""Test `/attack` and `/hp`."""


async def test_a_hit_rolls_damage_with_strength(brynn):
    attack = await brynn("attack", "5", faces=[13, 4])
    assert attack.assert_contains("sword", "AC 5 [14]", "Hit by 1", "45%", "6 damage")
    assert "damage" not in await brynn("attack", "5", faces=[11])


async def test_every_way_to_say_one_armour_class(gm, brynn):
    for ac in ("7", "AC 7 [12]", "armour 2", "7 sword", "7 [12] sword", "7, 1d8"):
        assert "AC 7 [12]" in await brynn("attack", ac, faces=[2])
    await gm("settings", armour_style="ascending")
    assert "against AC 12" in await brynn("attack", "12", faces=[2])


async def test_one_option_takes_the_weapon_a_bonus_and_a_label(brynn):
    for input_text in ("5 +1", "5 sword +1", "5 with sword bonus:1", "5 1d8 bonus +1", "5 [14] weapon:sword +1"):
        assert (await brynn("attack", f"{input_text} # the orc", faces=[12, 4])).assert_contains(
            "the orc", "Hit by 1", "6 damage"
        )
    await brynn("sheet set", 'weapon "axe +1" 1d8+1')
    assert (await brynn("attack", "5 axe +1", faces=[13, 4])).assert_contains("Hit by 1", "7 damage")


async def test_a_natural_is_the_die_and_not_the_total(wat):
    modified_twenty = await wat("attack", "-5", bonus=1, faces=[19])
    assert "Miss by 4" in modified_twenty and "natural" not in modified_twenty
    assert (await wat("attack", "9", bonus=20, faces=[1])).assert_contains("Miss", "natural 1")
    assert (await wat("attack", "-5", faces=[20, 3])).assert_contains("Hit", "natural 20")


async def test_a_missile_uses_dexterity_and_adds_no_damage(wat):
    for weapon in ("sling", "1d4 missile"):
        assert (await wat("attack", "9", weapon=weapon, faces=[9, 3])).assert_contains("+2 DEX", "Hit by 1", "3 damage")


async def test_damage_is_at_least_one(ysolde):
    assert "1 damage" in await ysolde("attack", "9", faces=[19, 1])


async def test_attacks_follow_the_check_rule_unless_set(gm, brynn):
    await gm("settings", "break21")
    assert (await brynn("attack", "7", faces=[5])).assert_contains("22 against 23", "Miss by 1")
    assert (await brynn("attack", "25", faces=[5])).assert_contains("AC 5 [14]", "Miss by 3")
    await gm("settings", attack_rule="target20")
    assert (await brynn("attack", "5", faces=[12, 1])).assert_contains("21 against 20", "Hit by 1")


async def test_a_monster_needs_only_a_bonus_and_damage(gm, brynn):
    assert (await gm("attack", "5 1d8", bonus=2, faces=[13, 7])).assert_contains("Monster", "Hit by 1", "7 damage")
    assert "8 damage" in await gm("attack", "5 1d8+2", faces=[15, 6])
    assert "damage or to hit" in (await gm("attack", "5 1d8 +2")).error_text
    assert "Hit by 1" in await gm("attack", "5 1d8 bonus +2", faces=[13, 6])
    await gm("sheet create", "Ogre", stats="attack +4, club 1d10", npc=True)
    assert "Monster" in await gm("attack", "5", faces=[2])
    await gm("sheet use", "Ogre")
    assert (await gm("attack", "5", faces=[11, 9])).assert_contains("Ogre", "club", "Hit by 1")
    assert "Monster" in await gm("attack", "5", character="monster", faces=[2])
    assert "No character" in (await brynn("attack", "5", character="Monster")).error_text


async def test_a_mistaken_attack_is_explained(brynn):
    for ac, options, expected_error in [
        ("5 swrod", {}, "Did you mean sword?"),
        ("5 bow", {}, "has sword"),
        ("plate", {}, "not an armour class"),
        ("5 [12]", {}, "not the same armour"),
        ("5 1d8 fire", {}, "nothing after it"),
        ("5 1d8+str", {}, "dice alone"),
        ("5 sword", {"weapon": "1d4"}, "twice"),
        ("5 +1", {"bonus": 2}, "twice"),
        ("5 +99", {}, "-30 to +30"),
    ]:
        assert expected_error in (await brynn("attack", ac, **options)).error_text


async def test_autocomplete_of_weapons_and_attackers(gm, wat):
    assert await wat.get_autocomplete_choices("attack", "weapon") == ["dagger", "sling"]
    assert await wat.get_autocomplete_choices("attack", "weapon", "1d8") == []
    assert await wat.get_autocomplete_choices("attack", "character") == ["Wat"]
    assert await gm.get_autocomplete_choices("attack", "character") == ["Monster", "Wat"]


async def test_hit_points_show_before_and_after_and_stay_in_range(brynn):
    assert "13 → 9" in await brynn("hp", "-4")
    assert "9 → 13" in await brynn("hp", "+1d6", faces=[6])
    assert "13 → 7" in await brynn("hp", "=7")
    assert (await brynn("hp", "−20")).assert_contains("7 → 0", "down")
    assert "HP 0/13" in await brynn("sheet show")


async def test_an_unclear_change_of_hit_points_changes_nothing(brynn, newcomer):
    assert "-4" in (await brynn("hp", "4")).error_text
    assert "no character 'wat'" in (await brynn("hp", "-4 Wat")).error_text
    assert "most is 13" in (await brynn("hp", "=130")).error_text
    assert "HP 13/13" in await brynn("sheet show")
    await newcomer("sheet create", "Olga", stats="str 9")
    assert "/hp =8" in (await newcomer("hp", "-1")).error_text


async def test_an_npcs_hit_points_are_for_the_gm(gm, brynn):
    await gm("sheet create", "Ogre", stats="hp 19", npc=True)
    assert "19 → 15" in (await gm("hp", "-4 ogre")).ephemeral_text
    assert "no rolls" in (await brynn("log recent")).error_text


async def test_a_name_in_the_option_is_the_target_or_the_one_hurt(gm, brynn, wat):
    assert (await gm("attack", "brynn 1d8", faces=[16, 3])).assert_contains("at Brynn", "AC 3 [16]", "3 damage")
    assert (await gm("hp", "-3 brynn # a spear")).assert_contains("Brynn", "a spear", "13 → 10")
    assert "10 → 12" in await brynn("hp", "heal 2")
    assert "12 → 13" in await gm("hp", "Brynn max")
    assert "another player's" in (await wat("hp", "-1 brynn")).error_text
    await gm("sheet create", "Ogre hp 19 ac 5 npc")
    assert "give its armour class" in (await brynn("attack", "ogre")).error_text


async def test_attacks_as_players_type_them(brynn):
    await brynn("sheet set", "short bow 1d6")
    for input_text in ("5 bow +1", "bow 5", "5 short bow+1"):
        assert "short bow" in await brynn("attack", input_text, faces=[2])
    for input_text, expected_error in [
        ("4 1d3/1d3/1d6", "several attacks"),
        ("4 1d6 x3", "one at a time"),
        ("5 # orc bonus:2", "label"),
    ]:
        assert expected_error in (await brynn("attack", input_text)).error_text
