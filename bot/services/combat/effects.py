"""Add, remove and list the effects on foes and characters. A character's effects persist outside a fight."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.services import character_lookup
from bot.services.clock import delve_clock
from bot.services.combat import cards, loading, steps
from bot.services.combat.cards import FightEventLog
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.parties.size_limit import MAX_PARTY_SIZE
from bot.storage.queries import effects as effect_queries
from bot.storage.queries.characters import Character
from engine.errors import Refusal
from engine.gameplay.combat import effects
from engine.gameplay.combat.combatants import Combatant, PartyCombatant
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.naming import FoeNames
from engine.messages import MessageSource
from engine.parsing.commands.combat import PARTY_PHRASES, is_effect_list_request
from engine.parsing.commands.effects import DEAD_EFFECT_NAME, EffectRequest, parse_effect
from engine.parsing.suggestions import parse_with_suggestions
from engine.text.normalization import quote_input


class EffectOutcome(NamedTuple):
    """The result of `/effect`: the events of a change, or a listing of the party's effects."""

    event_log: FightEventLog
    is_listing: bool = False


def update_effects(ctx: Context, input_text: str) -> EffectOutcome:
    """Add or remove the effect in `input_text`, or list the party's effects if it asks for that."""
    loaded = loading.find_active_fight(ctx)
    members = loaded.fight.party if loaded else load_party_combatants(ctx)
    if is_effect_list_request(input_text):
        listing_events = [
            FightEvent("effect", member.id, words=effects.format_effect(effect))
            for member in members
            for effect in member.effects
        ]
        return EffectOutcome(_build_party_event_log(members, listing_events), is_listing=True)
    request, target_ids = parse_with_suggestions(
        lambda candidate_text: _parse_effect_command(ctx, loaded, members, candidate_text), input_text
    )
    delve_clock.schedule_delve_card_refresh(ctx)

    def apply_request(targets: Sequence[Combatant]) -> list[FightEvent]:
        if request.is_removal or not request.name:
            return effects.remove_effects(targets, request.name)
        return effects.add_effect(
            targets, effects.build_effect(request.name, ctx.pack.fights, request.duration, request.unit)
        )

    if loaded:
        events = steps.apply_fight_action(
            ctx, loaded, lambda fight, _: apply_request([fight.get_combatant(target_id) for target_id in target_ids])
        )
        return EffectOutcome(cards.build_event_log(ctx, loaded, events))
    events = apply_request([member for member in members if member.id in target_ids])
    _save_party_effects(ctx, members)
    return EffectOutcome(_build_party_event_log(members, events))


def load_party_combatants(ctx: Context) -> list[PartyCombatant]:
    """Return the party's members as combatants, each with their effects."""
    return loading.load_combatants(ctx, membership.load_party_members(ctx, MAX_PARTY_SIZE))


def _save_party_effects(ctx: Context, members: Sequence[PartyCombatant]) -> None:
    """Replace the stored effects of `members` with those that they now have."""
    effect_queries.replace_effects(ctx.db, ctx.server, {member.id: member.effects for member in members})


def _build_party_event_log(members: Sequence[PartyCombatant], events: list[FightEvent]) -> FightEventLog:
    """Return an event log of `events` that names only `members`, with no foes or rolls."""
    return FightEventLog(events, {member.id: member.name for member in members}, [], {})


def _parse_effect_command(
    ctx: Context, loaded: LoadedFight | None, members: list[PartyCombatant], input_text: str
) -> tuple[EffectRequest, list[int]]:
    """Return the request in `input_text` and the ids of its targets.

    Raise `Refusal` unless the caller may affect them.
    """
    foe_names = FoeNames(loaded.fight, input_text) if loaded else None
    names = [*(foe_names.phrases if foe_names else ()), *character_lookup.list_readable_names(ctx), *PARTY_PHRASES]
    request, targets = parse_effect(input_text, lambda: names, ctx.pack.fights), list[Combatant]()
    for name in request.target_names:
        if foe_names and (matching_foes := foe_names.find_foes(name, prefer_in_reach=not request.is_removal)):
            ctx.require_gm("change the effects on foes")
            targets += matching_foes
        elif name in PARTY_PHRASES:
            membership.require_within_limit(membership.list_party_members(ctx))
            if not _get_usable_character_ids(ctx).issuperset(member.id for member in members):
                ctx.require_gm("change the effects on other players' characters")
            targets += members
        else:
            targets.append(_get_party_combatant(members, character_lookup.get_acting_character(ctx, name)))
    if not request.target_names:
        usable_ids = _get_usable_character_ids(ctx)
        targets = [member for member in members if member.id in usable_ids]
        targets += loaded.fight.foes if loaded and ctx.is_gm else []
    if request.is_removal:
        targets = [
            target for target in targets if any(request.name in (None, effect.name) for effect in target.effects)
        ]
    if not targets:
        effect_description = quote_input(request.name) if request.name else "an effect"
        raise Refusal(t"Nobody of those has {effect_description}." if request.is_removal else t"Nobody plays here yet.")
    if request.name == DEAD_EFFECT_NAME and not request.is_removal:
        raise Refusal(t"Death is not an effect. {_build_death_hint(targets[0])}")
    return request, list(dict.fromkeys(target.id for target in targets))


def _build_death_hint(combatant: Combatant) -> MessageSource:
    """Return the hint on which command kills `combatant`: `/sheet set dead` for a character, `/hp` for a foe."""
    if isinstance(combatant, PartyCombatant):
        return t"To rule it, in a fight or out of one, write `/sheet set dead character:{combatant.name}`."
    return t"Take their hit points, as in `/hp =0 {combatant.name}`."


def _get_usable_character_ids(ctx: Context) -> set[int]:
    return {character.id for character in character_lookup.list_usable_characters(ctx)}


def _get_party_combatant(members: Sequence[PartyCombatant], character: Character) -> PartyCombatant:
    """Return the one of `members` that is `character`. Raise `Refusal` if it is not in the party."""
    for member in members:
        if member.id == character.id:
            return member
    raise Refusal(t"{character.name} is not in this channel's party. Effects are for its members, and a fight's foes.")
