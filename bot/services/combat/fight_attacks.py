"""Handle `/attack` and `/hp` when they name a foe.

Each handler returns None otherwise, and the ordinary command runs.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from bot.services import character_lookup, visibility
from bot.services.actors import Actor
from bot.services.combat import attacks, cards, loading, steps
from bot.services.combat.cards import FightEventLog
from bot.services.combat.dice import LoggedDice
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from engine.dice.parser import is_dice_like
from engine.errors import AmbiguousInputError, Refusal
from engine.gameplay.combat import attacks as attack_rules
from engine.gameplay.combat import hit_points, routines
from engine.gameplay.combat.combatants import Combatant, Foe
from engine.gameplay.combat.naming import FoeNames, detect_misspelt_foe
from engine.gameplay.combat.routines import FoeAttack
from engine.gameplay.combat.state import Fight, FightAction
from engine.packs.schema.monster_attacks import MonsterAttack
from engine.packs.schema.monsters import Monster
from engine.packs.schema.name_index import list_singular_forms
from engine.parsing.commands.attack import parse_attack
from engine.parsing.commands.hp import parse_hp
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.damage import parse_weapon_dice
from engine.rules.health import HpChange
from engine.rules.request_options import Visibility
from engine.rules.request_resolution import make_hp_change
from engine.rules.requests import AttackRequest
from engine.text.normalization import normalize_name, quote_input


class FightCommandResult(NamedTuple):
    """The events that a slash command caused in a fight."""

    event_log: FightEventLog


class FoeHpOutcome(NamedTuple):
    """The result of changing foes' hit points, which only the GM sees."""

    foes: list[tuple[Foe, Foe]]  # before and after


def list_target_names(ctx: Context, foe_names: FoeNames) -> list[str]:
    """Return the phrases of `foe_names`, followed by the names of the characters that the caller may read."""
    return [*foe_names.phrases, *character_lookup.list_readable_names(ctx)]


def list_attackable_foe_names(ctx: Context) -> list[str]:
    """Return the names of the foes in reach, or an empty list if there is no fight."""
    loaded = loading.find_active_fight(ctx)
    return [foe.name for foe in loaded.fight.foes if foe.is_in_reach] if loaded else []


def attack_in_fight(
    ctx: Context,
    input_text: str,
    weapon_name: str | None,
    bonus: int | None,
    attacker_name: str | None,
    roll_visibility: Visibility | None,
) -> FightCommandResult | None:
    """Apply the attack in `input_text` to the active fight. Return None unless a foe makes it or is its target.

    A character who attacks a foe joins the party.
    """
    loaded = loading.find_active_fight(ctx)
    if not loaded:
        return None
    parse = partial(
        parse_attack, house_rules=ctx.house_rules, weapon=weapon_name, bonus=bonus, visibility=roll_visibility
    )
    if (
        attacker_name
        and ctx.is_gm
        and (attackers := FoeNames(loaded.fight, attacker_name).find_target_candidates(attacker_name))
    ):
        foe = next((candidate for candidate in attackers if loaded.fight.can_act(candidate)), attackers[0])
        return _apply_attack_action(
            ctx,
            loaded,
            parse_with_suggestions(
                lambda candidate_text: _build_foe_attack_action(ctx, loaded, foe, candidate_text, parse), input_text
            ),
        )
    actor = attacks.get_attacker(ctx, attacker_name)

    def parse_and_resolve(candidate_text: str) -> FightAction | None:
        foe_names = FoeNames(loaded.fight, candidate_text)
        request = parse(
            candidate_text,
            names=partial(list_target_names, ctx, foe_names),
            weapon_names=attacks.list_weapon_names(ctx, actor),
        )
        targets = foe_names.find_target_candidates(request.target)
        if not targets:
            _validate_ordinary_attack(ctx, loaded.fight, actor, request)
            return None
        if not (character_id := actor.character_id):
            raise Refusal(t"Say who attacks, with `character`. To wound a foe yourself, use `/hp`.")
        foe, penalty = _select_target_foe(loaded.fight, targets, character_id, request), loaded.fight.penalty
        attack, weapon = attacks.build_actor_attack(ctx, actor, foe.armour, request, penalty)
        label = attacks.format_attack_label(weapon, request)
        return lambda fight, dice: attack_rules.resolve_explicit_attack(
            fight, dice, character_id, fight.get_foe(foe.id), attack, weapon, label
        )

    action = parse_with_suggestions(parse_and_resolve, input_text)
    return (
        _apply_attack_action(ctx, loading.join_fight(ctx, loaded, actor.character), action)
        if action and actor.character
        else None
    )


def _validate_ordinary_attack(ctx: Context, fight: Fight, actor: Actor, request: AttackRequest) -> None:
    """Raise `Refusal` if `request` is invalid, suggesting a foe for a typo: `gobbin 2` parses as a weapon and an AC."""
    try:
        attacks.build_actor_attack(ctx, actor, request.armour, request)
    except Refusal as refusal:
        raise (detect_misspelt_foe(fight, request.weapon) if request.weapon else None) or refusal from None


def _apply_attack_action(ctx: Context, loaded: LoadedFight, action: FightAction) -> FightCommandResult:
    """Apply and save `action` as a fight step, and return its events with their public rolls."""
    dice = LoggedDice(ctx, loaded)
    events = steps.apply_fight_action(ctx, loaded, action, dice)
    return FightCommandResult(cards.build_event_log(ctx, loaded, events, dice.public_results))


def _select_target_foe(fight: Fight, foes: list[Foe], attacker_id: int, request: AttackRequest) -> Foe:
    """Return the attacker's previous target if it is among `foes` and in reach, or else the likeliest of them.

    Raise `Refusal` if `request` is hidden, or if all of `foes` are down.
    """
    require_public_fight_action(request.visibility)
    previous_targets = [foe for foe in foes if foe.id == fight.targets.get(attacker_id) and foe.is_in_reach]
    if (
        foe := previous_targets[0]
        if previous_targets
        else attack_rules.find_default_target(foes) or next((candidate for candidate in foes if candidate.hp), None)
    ):
        return foe
    reachable_names = [foe.name for foe in fight.foes if foe.is_in_reach]
    raise AmbiguousInputError(
        t"{foes[0].name} is down already. Pick another foe.", request.target or "", reachable_names[:5]
    )


def require_public_fight_action(roll_visibility: Visibility | None) -> None:
    """Raise `Refusal` if `roll_visibility` is secret or blind, since everyone sees the fight's card."""
    if roll_visibility and not visibility.is_public(roll_visibility):
        raise Refusal(
            t"The whole table sees the fight's card, so what is done in the fight cannot be `{roll_visibility}`."
        )


def _build_foe_attack_action(
    ctx: Context, loaded: LoadedFight, foe: Foe, input_text: str, parse: partial[AttackRequest]
) -> FightAction:
    """Parse `input_text`, and return the action in which `foe` attacks the named target. Nothing is rolled yet."""
    fight, foe_names = loaded.fight, FoeNames(loaded.fight, input_text)
    monster = fight.get_monster(foe)
    attack_names = [monster_attack.name for routine in monster.attacks for monster_attack in routine]
    request = parse(input_text, names=partial(list_target_names, ctx, foe_names), weapon_names=attack_names)
    require_public_fight_action(request.visibility)
    if request.is_backstab or not request.target:
        raise Refusal(t"Say whom {foe.name} attacks, by name. One of its attacks and a bonus may follow.")
    victim: Combatant | None
    if target_foes := foe_names.find_target_candidates(request.target):
        victim = _select_target_foe(
            fight, [candidate for candidate in target_foes if candidate is not foe] or target_foes, foe.id, request
        )
    elif not (victim := fight.find_member(character_lookup.get_readable_character(ctx, request.target).id)):
        raise Refusal(t"{quote_input(request.target)} is not in this channel's party, so not in its fight.")
    planned_attacks: list[FoeAttack] = []
    for monster_attack in _select_monster_attacks(ctx, foe, monster, request.weapon):
        blow = routines.build_foe_attack(monster_attack, monster, victim.armour, ctx.house_rules, request.bonus)
        planned_attacks += [
            blow._replace(name=f"{blow.name} · {request.label}") if request.label else blow
        ] * monster_attack.count
    victim_id = victim.id
    return lambda fight, dice: attack_rules.resolve_explicit_foe_attacks(
        fight, dice, fight.get_foe(foe.id), fight.get_combatant(victim_id), planned_attacks
    )


def _select_monster_attacks(
    ctx: Context, foe: Foe, monster: Monster, attack_text: str | None
) -> Sequence[MonsterAttack]:
    """Return the attack that `attack_text` names or gives dice for, or the usual routine if it is None.

    Raise `Refusal` if `monster` has no such attack, or the attack takes no roll to hit.
    """
    available_attacks = [attack for routine in monster.attacks for attack in routine]
    if attack_text is None:
        selected_attacks = routines.get_default_routine(monster, ctx.house_rules) or available_attacks[:1]
    elif is_dice_like(attack_text):
        selected_attacks = [MonsterAttack(damage=parse_weapon_dice(attack_text)[0])]
    else:
        singular_forms = set(list_singular_forms(normalize_name(attack_text)))
        selected_attacks = [
            attack
            for attack in available_attacks
            if singular_forms & {normalize_name(attack.name), *normalize_name(attack.name).split()}
        ][:1]
    if not selected_attacks:
        available_hint = (
            f"It has {', '.join(attack.name for attack in available_attacks)}. " if available_attacks else ""
        )
        attack_description = f"attack {quote_input(attack_text)}" if attack_text else "attack"
        raise Refusal(
            t"{foe.name} has no {attack_description}. {available_hint}For another, give its damage, as in `1d8`."
        )
    if routines.has_attack_roll(first_attack := selected_attacks[0], ctx.house_rules):
        return selected_attacks
    # Its damage may equal its hit points, so the GM chooses whether players learn it.
    riders = ctx.pack.monster_rules.match_riders(first_attack).values()
    save_name = next((ctx.pack.saves[rider.save].name for rider in riders), "SAVE")
    damage = foe.hp if first_attack.current_hp else first_attack.damage
    hint = t"Use `/call save {save_name} damage {damage}`." if damage else t"It is yours to rule on."
    raise Refusal(t"{foe.name}'s {first_attack.name} takes no roll to hit. {hint}")


def update_foe_hp(ctx: Context, input_text: str, target_name: str | None) -> FoeHpOutcome | None:
    """Apply the hit point change in `input_text` to the foes that it names. Return None if it names none."""
    loaded = loading.find_active_fight(ctx)
    if not loaded:
        return None

    def parse_and_resolve(candidate_text: str) -> tuple[list[tuple[Foe, HpChange]], str]:
        foe_names = FoeNames(loaded.fight, target_name or candidate_text)
        request = parse_hp(candidate_text, partial(list_target_names, ctx, foe_names), character=target_name)
        targets = foe_names.find_foes(request.character) or []
        if targets:  # before any refusal that could quote a number
            visibility.require_foe_stats_permission(ctx, "change a foe's hit points")
        changes = []
        for foe in targets:
            max_hp = None if request.sign == "=" and request.amount else foe.max_hp
            changes.append((foe, make_hp_change(request, foe.hp, max_hp)))
        return changes, request.label

    changes, label = parse_with_suggestions(parse_and_resolve, input_text)
    if not changes:
        return None
    steps.apply_fight_action(
        ctx,
        loaded,
        lambda fight, dice: [
            hit_points.adjust_foe_hp(dice, fight.get_foe(foe.id), change, label) for foe, change in changes
        ],
    )
    return FoeHpOutcome([(foe, loaded.fight.get_foe(foe.id)) for foe, _ in changes])
