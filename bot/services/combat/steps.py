"""Apply an action to a fight, and record it as a step that can be undone."""

from collections.abc import Sequence

from bot.services import visibility
from bot.services.characters import sheets
from bot.services.combat import loading
from bot.services.combat.dice import LoggedDice
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from bot.storage.queries import effects, fights
from bot.storage.queries.characters import Character
from bot.storage.queries.fights import FightSnapshot, FightStep
from engine.gameplay.combat.effects import EffectDiff, diff_effects
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import Fight, FightAction, apply_action
from engine.models.sheet import Sheet

_MAX_CARD_LINES = 18  # After this many, the round continues on a new card.


def apply_fight_action(
    ctx: Context, loaded: LoadedFight, action: FightAction, dice: LoggedDice | None = None
) -> list[FightEvent]:
    """Apply `action` to `loaded`, save the result, and return its events. Call this at most once per command.

    An action with no events records no step, so the card shows no trace of it. Also save the party's hit points and
    effects, start a new card if needed, and schedule the redraws.
    """
    fight_before, is_new = loaded.fight, loaded.fight_id == ctx.caller.interaction
    loaded.fight, events = apply_action(fight_before, action, dice or LoggedDice(ctx, loaded))
    if events:
        effect_diff = diff_effects([*fight_before.party, *fight_before.foes], [*loaded.fight.party, *loaded.fight.foes])
        _save_party_changes(ctx, loaded, fight_before, effect_diff)
        snapshot = FightSnapshot(
            loading.extract_fight_state(fight_before), loaded.card_id, effect_diff.before, effect_diff.after
        )
        ctx.pending_refreshes.fight_card_ids.append(loaded.card_id)
        if _should_start_new_card(ctx, loaded.card_id, events):
            loaded.card_id = ctx.caller.interaction
            ctx.pending_refreshes.fight_card_ids.append(loaded.card_id)
        step = FightStep(ctx.caller.interaction, loaded.card_id, loaded.fight.round, events)
        fights.insert_step(ctx.db, ctx.server, loaded.fight_id, step, None if is_new else snapshot)
    if events or loaded.fight != fight_before:
        loading.save_fight(ctx, loaded)
    return events


def save_hp_changes(
    ctx: Context, changes: Sequence[tuple[Character, Sheet]], action_id: int, *, is_manual: bool = False
) -> None:
    """Save hit point changes that no fight action made, and record them in the active fight, if any."""
    sheets.save_sheets(ctx, changes, action_id, is_manual=is_manual)
    record_hp_step(ctx, changes, action_id)


def record_hp_step(ctx: Context, changes: Sequence[tuple[Character, Sheet]], action_id: int) -> None:
    """Record the hit point changes of sheets that are already saved as the latest step of the active fight, if any."""
    events = [
        FightEvent("healed" if hp_delta > 0 else "hurt", character.id, amount=abs(hp_delta), down=sheet.hp == 0)
        for character, sheet in changes
        if (hp_delta := (sheet.hp or 0) - (character.sheet.hp or 0)) and not visibility.is_hidden(character)
    ]
    if events and (record := fights.get_active_fight(ctx.db, ctx.location)):
        card_id = record.card
        # This starts no new card, since the Undo on its own message can remove the step.
        step = FightStep(ctx.caller.interaction, card_id, record.state.round, events)
        fights.upsert_step(
            ctx.db, ctx.server, record.id, step, FightSnapshot(record.state, card_id, {}, post=action_id)
        )
        ctx.pending_refreshes.fight_card_ids.append(card_id)


def _save_party_changes(ctx: Context, loaded: LoadedFight, fight_before: Fight, effect_diff: EffectDiff) -> None:
    """Save the hit points and effects of the party members that changed."""
    pairs = zip(fight_before.party, loaded.fight.party, strict=True)
    hp_changes = [
        (loaded.characters_by_id[new_member.id], new_member.hp)
        for old_member, new_member in pairs
        if new_member.hp != old_member.hp
    ]
    sheets.save_sheets(
        ctx,
        [(character, character.sheet.replace_fields(hp=hp)) for character, hp in hp_changes],
        ctx.caller.interaction,
    )
    effects.replace_effects(
        ctx.db,
        ctx.server,
        {combatant_id: new_effects for combatant_id, new_effects in effect_diff.after.items() if combatant_id > 0},
    )


def _should_start_new_card(ctx: Context, card_id: int, events: list[FightEvent]) -> bool:
    """Return whether `events` start a round, end the fight, or would overflow the non-empty card `card_id`."""
    if events[0].what in ("round", "ended"):
        return True
    line_count = sum(
        _count_card_lines(step.events)
        for step in fights.list_card_steps(ctx.db, card_id)
        if step.events[0].what != "round"
    )
    return line_count > 0 and line_count + _count_card_lines(events) > _MAX_CARD_LINES


def _count_card_lines(events: list[FightEvent]) -> int:
    """Return the number of lines that `events` take on a card. Events with no roll share a line."""
    return max(1, sum(event.roll is not None for event in events))


def get_last_step_id(ctx: Context, loaded: LoadedFight) -> int:
    """Return the id of the fight's latest step."""
    return fights.get_last_step_id(ctx.db, ctx.server, loaded.fight_id)
