"""The data for a fight's card, which is the same for everyone, and for the roster that only a GM sees."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.services import character_lookup, rolls, visibility
from bot.services.combat import loading, steps
from bot.services.combat.loading import LoadedFight
from bot.services.context import Context
from bot.services.rolls import LabelledResult
from bot.services.visibility import FoeView
from bot.storage.queries import experience, fights
from bot.storage.queries import rolls as roll_queries
from bot.storage.queries.fights import FightStep
from bot.storage.queries.privacy import ANONYMOUS_NAME
from engine.gameplay.characters import gear
from engine.gameplay.combat import attacks, rounds, saves
from engine.gameplay.combat.combatants import PartyCombatant
from engine.gameplay.combat.events import FightEvent
from engine.gameplay.combat.state import Blast, Fight, PendingSave
from engine.roll_log.roll_types import LoggableResult
from engine.rules.armour import ArmourStyle

_MAX_REPLAYED_ROLLS = 40  # A card has no space for the details of more rolls.


class FightEventLog(NamedTuple):
    """Events, with the names, foes and rolls needed to render them."""

    events: list[FightEvent]
    names: Mapping[int, str]
    foes: list[FoeView]
    rolls: Mapping[int | None, LabelledResult[LoggableResult]]


class RoundStatus(NamedTuple):
    """The state of the current round, for the card that has the buttons."""

    party: list[PartyCombatant]
    pending_ids: list[int]
    slow_ids: set[int]
    has_pending_foes: bool
    is_foes_first: bool
    saves_due: list[PendingSave]
    blast: Blast | None
    last_step_id: int
    penalty: int
    distance: int | None
    armour_style: ArmourStyle


class FightSummary(NamedTuple):
    """The defeated foes and the XP of a fight that has ended."""

    defeated_ids: list[int]
    xp: int
    banked_xp: int  # The party's total, including earlier fights.


class FightCard(NamedTuple):
    """The data that one card of a fight displays. Only the current card has a `status`."""

    card_id: int
    round: int
    event_log: FightEventLog
    undone_step_count: int
    is_continuation: bool
    status: RoundStatus | None
    summary: FightSummary | None


class FightRoster(NamedTuple):
    """The fight as its GM sees it, with the party members whose sheets lack an AC or hit points."""

    fight: Fight
    names_without_armour: list[str]
    names_without_hp: list[str]


def load_fight_card(ctx: Context, card_id: int) -> FightCard:
    """Return the data for the card `card_id`, omitting the events of undone steps."""
    loaded, card_steps = loading.load_fight_by_card(ctx, card_id), fights.list_card_steps(ctx.db, card_id)
    fight, is_current = loaded.fight, card_id == loaded.card_id
    active_steps = [step for step in card_steps if not step.undone]
    events = [event for step in active_steps for event in step.events]
    summary = None
    if is_current and fight.ended:
        banked_xp = sum(experience.load_banked_xp(ctx.db, ctx.location).values())
        summary = FightSummary(
            [foe.id for foe in rounds.list_defeated_foes(fight)], rounds.calculate_fight_xp(fight), banked_xp
        )
    return FightCard(
        card_id=card_id,
        round=card_steps[0].round,
        event_log=build_event_log(ctx, loaded, events, replay_step_rolls(ctx, active_steps)),
        undone_step_count=len(card_steps) - len(active_steps),
        is_continuation=card_steps[0].events[0].what != "round",
        status=_build_round_status(ctx, loaded) if is_current else None,
        summary=summary,
    )


def replay_step_rolls(ctx: Context, card_steps: Sequence[FightStep]) -> list[LabelledResult[LoggableResult]]:
    """Return the public rolls of `card_steps`, or an empty list if there are too many for a card."""
    roll_counts = Counter(step.id for step in card_steps for event in step.events if event.roll)
    if roll_counts.total() > _MAX_REPLAYED_ROLLS:
        return []
    logged_rolls = roll_queries.list_rolls_for_actions(ctx.db, ctx.server, list(roll_counts))
    return [rolls.replay_logged_roll(roll) for roll in logged_rolls if visibility.is_public(roll.show)]


def build_event_log(
    ctx: Context,
    loaded: LoadedFight,
    events: list[FightEvent],
    roll_results: Sequence[LabelledResult[LoggableResult]] = (),
) -> FightEventLog:
    """Return `events` with what is needed to render them. A deleted or hidden character is anonymous."""
    fight = loaded.fight
    character_ids = {combatant_id for event in events for combatant_id in (event.who, event.whom) if combatant_id > 0}
    former_members = character_lookup.load_characters_by_ids(
        ctx, sorted(character_ids - loaded.characters_by_id.keys())
    )
    names_by_id = dict.fromkeys(character_ids, ANONYMOUS_NAME) | {
        character.id: character.name for character in former_members if not visibility.is_hidden(character)
    }
    names_by_id |= {combatant.id: combatant.name for combatant in (*fight.party, *fight.foes)}
    foes = [visibility.build_foe_view(fight, foe) for foe in fight.foes]
    return FightEventLog(events, names_by_id, foes, {result.serial: result for result in roll_results})


def _build_round_status(ctx: Context, loaded: LoadedFight) -> RoundStatus:
    """Return the current round's state for the card: the party, who has yet to act or save, and any pending blast."""
    fight = loaded.fight
    pending_members = fight.list_ready_members()
    return RoundStatus(
        party=fight.party,
        pending_ids=[member.id for member in pending_members],
        slow_ids={member.id for member in pending_members if _has_slow_weapon(fight, member)},
        has_pending_foes=bool(attacks.list_ready_foes(fight)),
        is_foes_first=bool(fight.sides and fight.sides[0] < fight.sides[1]),
        saves_due=saves.list_pending_saves(fight),
        blast=fight.blasts[0] if fight.blasts else None,
        last_step_id=steps.get_last_step_id(ctx, loaded),
        penalty=fight.penalty,
        distance=fight.distance if fight.round == 1 else None,
        armour_style=ctx.house_rules.armour_style,
    )


def _has_slow_weapon(fight: Fight, member: PartyCombatant) -> bool:
    """Return whether the weapon that `member` attacks with is marked slow in the pack."""
    weapon = fight.find_weapon(member)
    item = fight.house_rules.pack.item_index.find_entry(weapon.name) if weapon else None
    return bool(item and item.slow)


def build_fight_roster(ctx: Context, loaded: LoadedFight) -> FightRoster:
    """Return the roster of the fight `loaded`. Raise `Refusal` unless the caller is a GM."""
    visibility.require_foe_stats_permission(ctx, "see the foes' figures")
    members = loaded.fight.party
    names_without_armour = [
        member.name for member in members if gear.get_armour(member.combat_stats.sheet, ctx.pack) is None
    ]
    return FightRoster(loaded.fight, names_without_armour, [member.name for member in members if member.hp is None])
