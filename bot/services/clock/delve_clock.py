"""The delve's clock as other services use it: the penalty for an overdue rest, and the time of fights and rests."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace

from bot.services import refreshes
from bot.services.context import Context, DelveRefresh
from bot.storage.queries import delves
from bot.storage.queries.delves import DelveRecord, DelveSnapshot
from engine.errors import Refusal
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.effects import EffectDiff, clear_absence_effects, diff_effects
from engine.gameplay.exploration.turns import advance_turn, apply_long_rest, revert_turn


def get_rest_penalty(ctx: Context) -> int:
    """Return the penalty to the party's attack and damage rolls for an overdue rest, or 0."""
    active_delve = (
        delves.get_active_delve(ctx.db, ctx.location) if ctx.caller.location and ctx.house_rules.rest_penalty else None
    )
    return (
        ctx.pack.delve.penalty if active_delve and active_delve[1].get_rest_status(ctx.pack.delve) == "overdue" else 0
    )


def schedule_delve_card_refresh(ctx: Context) -> None:
    """Schedule a redraw of the card of this channel's active delve, if there is one."""
    if active_delve := delves.get_active_delve(ctx.db, ctx.location):
        ctx.pending_refreshes.delve = DelveRefresh(active_delve[0])


def build_delve_snapshot(record: DelveRecord, effect_diff: EffectDiff) -> DelveSnapshot:
    """Return the snapshot that Undo needs to restore `record` and revert `effect_diff`."""
    return DelveSnapshot(record.delve, record.version, effects=effect_diff.before, effects_after=effect_diff.after)


def advance_delve_for_rest(ctx: Context, turn_count: int, effect_diff: EffectDiff) -> bool:
    """Advance the active delve by the `turn_count` of a night's or a day's rest. Return False if there is none."""
    record = delves.find_latest_delve(ctx.db, ctx.location)
    if not record or record.ended:
        return False
    snapshot = replace(build_delve_snapshot(record, effect_diff), post=ctx.caller.interaction)
    delves.upsert_delve(
        ctx.db, ctx.location, record.with_next_version(apply_long_rest(record.delve, turn_count), snapshot)
    )
    refreshes.schedule_fight_card_refresh(ctx)
    return True


def revert_delve_rest(ctx: Context, action_id: int) -> None:
    """Revert the time that the rest `action_id` added to the delve, unless the delve has advanced since."""
    record = delves.find_latest_delve(ctx.db, ctx.location)
    if record and record.earlier and record.earlier[-1].post == action_id:
        *older_snapshots, snapshot = record.earlier
        delve = replace(snapshot.delve, wanderers=record.delve.wanderers)
        delves.upsert_delve(
            ctx.db,
            ctx.location,
            replace(record, delve=delve, version=record.version + 1, earlier=tuple(older_snapshots)),
        )
        schedule_delve_card_refresh(ctx)
        refreshes.schedule_fight_card_refresh(ctx)


def advance_delve_after_fight(
    ctx: Context, fight_id: int, party_before: Iterable[PartyCombatant], party_after: Iterable[PartyCombatant]
) -> None:
    """Advance the active delve, if any, by the turn that the fight `fight_id` took.

    The fight advances effect durations itself. Undoing this turn does not resume the fight, so the snapshot omits the
    effects that made a character absent from it.
    """
    record = delves.find_latest_delve(ctx.db, ctx.location)
    if record and not record.ended:
        returned_party = [copy(combatant) for combatant in party_before]
        clear_absence_effects(returned_party)
        snapshot = build_delve_snapshot(record, diff_effects(returned_party, party_after))
        advanced_delve = replace(advance_turn(record.delve), fight=fight_id)
        delves.upsert_delve(ctx.db, ctx.location, record.with_next_version(advanced_delve, snapshot))
        ctx.pending_refreshes.delve = DelveRefresh(record.id, should_repost=True)


def revert_delve_fight_turn(ctx: Context, fight_id: int) -> None:
    """Remove the turn that the resumed fight `fight_id` added to the delve, so that its next end does not add a second.

    Raise `Refusal` if the delve has advanced since the fight.
    """
    record = delves.find_latest_delve(ctx.db, ctx.location)
    if not record or record.delve.fight != fight_id:
        return
    older_snapshots = [snapshot for snapshot in record.earlier if snapshot.delve.fight != fight_id]
    if not older_snapshots or older_snapshots[-1].delve.turn != record.delve.turn - 1:
        raise Refusal(t"The delve has gone on since this fight. Undo its later turns first, or start another `/fight`.")
    delve_before_fight = older_snapshots.pop().delve
    newer_snapshots = [
        replace(snapshot, delve=revert_turn(delve_before_fight, snapshot.delve))
        for snapshot in record.earlier[len(older_snapshots) + 1 :]
    ]
    reverted_record = replace(
        record, delve=revert_turn(delve_before_fight, record.delve), earlier=(*older_snapshots, *newer_snapshots)
    )
    delves.upsert_delve(ctx.db, ctx.location, replace(reverted_record, version=record.version + 1))
    ctx.pending_refreshes.delve = DelveRefresh(record.id)
