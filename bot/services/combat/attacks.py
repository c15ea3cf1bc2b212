"""Resolve attacks made outside a fight, and apply their damage."""

from typing import NamedTuple

from bot.services import character_lookup, rolls, visibility
from bot.services.actors import NO_ACTOR, Actor
from bot.services.clock import delve_clock
from bot.services.combat import health, steps
from bot.services.combat.health import HpOutcome
from bot.services.context import Context
from bot.services.rolls import LabelledResult, RollOutcome
from bot.storage.queries import rolls as roll_queries
from bot.storage.queries import sheet_changes
from engine.errors import Refusal
from engine.gameplay.characters import gear
from engine.gameplay.characters.attacks import DEFAULT_MONSTER_NAME, build_monster_attack, build_sheet_attack
from engine.models.inventory import Weapon
from engine.parsing.commands.attack import parse_attack
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.attacks import Attack, AttackResult
from engine.rules.health import HpChange
from engine.rules.request_options import Visibility
from engine.rules.requests import AttackRequest
from engine.text.normalization import normalize_name


class AttackOutcome(NamedTuple):
    """The result of `/attack`, as its caller may see it."""

    outcome: RollOutcome
    should_hide_options: bool  # The command's options name an NPC.
    pending_hit_id: int | None = None  # The action id of a hit on a character, whose damage can be applied.


def get_attacker(ctx: Context, character_name: str | None) -> Actor:
    """Return the actor who attacks: the named or active character, or for a GM a monster with no sheet."""
    if ctx.is_gm:
        has_no_character = character_name is None and not character_lookup.find_active_character(ctx)
        if has_no_character or (
            character_name
            and normalize_name(character_name) == normalize_name(DEFAULT_MONSTER_NAME)
            and not character_lookup.find_owned_character(ctx, ctx.user, character_name)
        ):
            return Actor(DEFAULT_MONSTER_NAME, ctx.user)
    return Actor.from_character(character_lookup.get_acting_character(ctx, character_name))


def list_weapon_names(ctx: Context, actor: Actor) -> list[str]:
    """Return the names of the weapons on the sheet of `actor`, or an empty list if it has no sheet."""
    return [weapon.name for weapon in gear.list_weapons(actor.character.sheet, ctx.pack)] if actor.character else []


def roll_attack(
    ctx: Context,
    input_text: str,
    weapon_name: str | None,
    bonus: int | None,
    character_name: str | None,
    roll_visibility: Visibility | None,
) -> AttackOutcome:
    """Parse `input_text` as an attack, and roll it. Damage to a character is left for `apply_hit_damage`."""
    actor, load_names = get_attacker(ctx, character_name), character_lookup.make_name_loader(ctx)

    def parse_and_resolve(candidate_text: str) -> tuple[AttackRequest, Actor, Attack, Weapon]:
        request = parse_attack(
            candidate_text,
            ctx.house_rules,
            load_names,
            list_weapon_names(ctx, actor),
            weapon=weapon_name,
            bonus=bonus,
            visibility=roll_visibility,
        )
        armour, target = _resolve_attack_target(ctx, request)
        return request, target, *build_actor_attack(ctx, actor, armour, request, _get_actor_rest_penalty(ctx, actor))

    request, target, attack, weapon = parse_with_suggestions(parse_and_resolve, input_text)
    label = format_attack_label(weapon, request)
    if target.character and target.character.sheet.hp and visibility.is_public(request.visibility or "public"):
        attack_roll = rolls.roll_and_log(
            ctx, attack, actor, label=label, rival=target, action_id=ctx.caller.interaction
        )
        return AttackOutcome(attack_roll, False, ctx.caller.interaction if attack_roll.result.damage else None)
    outcome = rolls.roll_for_display(ctx, attack, actor, request.visibility, label=label, rival=target)
    return AttackOutcome(
        outcome, should_hide_options=isinstance(outcome, LabelledResult) and bool(request.target) and target == NO_ACTOR
    )


def format_attack_label(weapon: Weapon, request: AttackRequest) -> str:
    """Return the label of an attack roll: the weapon's name, "backstab" if it is one, and the user's label."""
    return " · ".join(filter(None, [weapon.name, "backstab" if request.is_backstab else None, request.label]))


def require_target_owner(ctx: Context, action_id: int) -> None:
    """Raise `Refusal` unless the caller may change the sheet of the character that the attack `action_id` hit."""
    for hit in roll_queries.list_action_rolls(ctx.db, ctx.server, action_id):
        character_lookup.get_usable_character(ctx, hit.rival_character)


def apply_hit_damage(ctx: Context, action_id: int) -> HpOutcome:
    """Apply the damage of the hit that `action_id` rolled to its target.

    Raise `Refusal` if the roll is no longer logged, its damage is already applied, or the target has no hit points.
    """
    hit = next(iter(roll_queries.list_action_rolls(ctx.db, ctx.server, action_id)), None)
    result = hit.replay_roll() if hit else None
    if not hit or not isinstance(result, AttackResult):
        raise Refusal(t"That roll is no longer in the log.")
    if any(change.undo for change in sheet_changes.list_action_changes(ctx.db, ctx.server, action_id)):
        raise Refusal(t"That damage has been applied already.")
    victim = character_lookup.get_usable_character(ctx, hit.rival_character)
    if not victim.sheet.hp:
        raise Refusal(t"{victim.name} has no hit points left to lose.")
    change = HpChange("-", str(result.damage), victim.sheet.hp, victim.sheet.max_hp)
    sheet, hp_update = health.roll_hp_change(ctx, victim, victim.sheet, change, "")
    steps.save_hp_changes(ctx, [(victim, sheet)], action_id)
    return HpOutcome([hp_update], visibility.is_hidden(victim), action_id)


def roll_untargeted_attack(ctx: Context, actor: Actor, weapon_name: str, roll_visibility: Visibility) -> RollOutcome:
    """Roll and log an attack by `actor` with `weapon_name`, against no target. Return what the caller may see."""
    attack, weapon = build_actor_attack(
        ctx, actor, None, AttackRequest(weapon=weapon_name), _get_actor_rest_penalty(ctx, actor)
    )
    return rolls.roll_for_display(ctx, attack, actor, roll_visibility, label=weapon.name)


def _get_actor_rest_penalty(ctx: Context, actor: Actor) -> int:
    """Return the delve's overdue-rest penalty if `actor` is a party member, or else 0."""
    return delve_clock.get_rest_penalty(ctx) if actor.character and actor.character.in_party else 0


def build_actor_attack(
    ctx: Context, actor: Actor, armour: int | None, request: AttackRequest, penalty: int = 0
) -> tuple[Attack, Weapon]:
    """Return the attack that `actor` makes against the AC `armour`, and the weapon that it uses.

    Raise `Refusal` for a backstab by an actor with no sheet.
    """
    if not actor.character:
        if request.is_backstab:
            raise Refusal(t"A backstab goes by class, so it needs a sheet. Give a bonus and dice instead.")
        return build_monster_attack(ctx.house_rules, armour, request.weapon, request.bonus)
    sheet = actor.character.sheet
    return build_sheet_attack(
        sheet, ctx.house_rules, armour, request.weapon, request.bonus, is_backstab=request.is_backstab, penalty=penalty
    )


def _resolve_attack_target(ctx: Context, request: AttackRequest) -> tuple[int | None, Actor]:
    """Return the target's AC, and the actor to log as the target."""
    if not request.target:
        return request.armour, NO_ACTOR
    target = character_lookup.get_readable_character(ctx, request.target)
    armour = gear.get_armour(target.sheet, ctx.pack)
    if armour is None:
        raise Refusal(t"{target.name} has no AC on the sheet. Type the AC.")
    return armour, visibility.get_public_target(target)
