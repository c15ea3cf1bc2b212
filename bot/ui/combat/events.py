"""Format a fight's events as lines of text, in as much detail as a length limit allows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from bot.services.combat.cards import FightEventLog
from bot.services.rolls import LabelledResult
from bot.services.visibility import FoeView
from bot.ui.layout import COMMA, NO_BREAK_SPACE, SPACE, join_inline, join_lines, join_truncated, select_first_fitting
from bot.ui.markdown import Markdown, Markup, make_non_breaking
from bot.ui.results import format_attack_breakdown, format_check_breakdown, format_dice_breakdown, format_faces
from engine.dice.rolling import RollBatch
from engine.gameplay.combat.events import FightEvent
from engine.roll_log.roll_types import LoggableResult
from engine.rules.attacks import AttackResult
from engine.rules.checks import CheckResult
from engine.text.normalization import format_count
from engine.text.plurals import pluralize_name

HEADING_EVENT_TYPES = (
    "round",
    "party initiative",
    "foes initiative",
    "initiative",
    "party surprised",
    "foes surprised",
)
_MAX_NON_BREAKING_LENGTH = 28  # characters
_ATTACK_EVENT_TYPES = ("hit", "missed")
_TURNING_FAILURE_TEXTS = {"failed": "fails to turn the undead", "no chance": "cannot turn such undead"}


def render_events(event_log: FightEventLog, max_length: int, *, brief_misses: bool = True) -> Markdown:
    """Format the events of `event_log` within `max_length`: with dice if they fit, else without, else summarized.

    If `brief_misses`, a foe's miss is only subtext. Pass False where a miss may be the only event. Round, initiative,
    surprise and end events are omitted.
    """
    events = [event for event in event_log.events if event.what not in (*HEADING_EVENT_TYPES, "ended")]

    def iter_versions() -> Iterator[Markup]:
        yield join_lines(*_iter_event_lines(event_log, events, brief_misses))
        yield join_lines(*_iter_event_lines(event_log._replace(rolls={}), events, brief_misses))
        yield join_truncated(_iter_summary_lines(event_log, events), max_length)

    return select_first_fitting(iter_versions(), max_length)


def format_combatant_names(event_log: FightEventLog, combatant_ids: Iterable[int], max_length: int = 300) -> Markdown:
    """Format the names of `combatant_ids`, as in `Aldo, Goblins 1-4, 6, Ogre`. A negative id is a foe's."""
    combatant_ids = list(dict.fromkeys(combatant_ids))
    parts = [Markdown(t"{event_log.names[combatant_id]}") for combatant_id in combatant_ids if combatant_id > 0]
    parts += map(
        format_foe_names,
        group_foes_by_kind(event_log.foes[-combatant_id - 1] for combatant_id in combatant_ids if combatant_id < 0),
    )
    return join_truncated(parts, max_length, COMMA)


def group_foes_by_kind(foes: Iterable[FoeView]) -> list[list[FoeView]]:
    """Group `foes` by kind and armour class, in order of first appearance."""
    groups: dict[tuple[str, int | None], list[FoeView]] = {}
    for foe in foes:
        groups.setdefault((foe.monster_name, foe.armour), []).append(foe)
    return list(groups.values())


def format_foe_names(foes: Sequence[FoeView]) -> Markdown:
    """Format the names of `foes`, which are all of one kind, as in `Goblins 1-4, 6`."""
    if len(foes) == 1:
        return Markdown(t"{foes[0].name}")
    name = pluralize_name(foes[0].monster_name)
    numbers = format_number_ranges([foe.number or 1 for foe in foes])
    return Markdown(t"{name}: {numbers}" if name[-1].isdecimal() else t"{name} {numbers}")


def format_number_ranges(numbers: Sequence[int]) -> str:
    """Format `numbers` in ascending order, collapsing three or more consecutive ones into a range: `1-4, 6`."""
    parts = []
    for _, pairs in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else run
    return ", ".join(parts)


def _iter_event_lines(
    event_log: FightEventLog, events: Sequence[FightEvent], brief_misses: bool = True
) -> Iterator[Markup]:
    """Yield a sentence and any dice for each group of similar `events`. `brief_misses` makes a foe's miss subtext."""
    for group in _group_events(event_log, events):
        event, combatant_ids = group.first_event, [combatant_id for combatant_id in group.combatant_ids if combatant_id]
        names = format_combatant_names(event_log, combatant_ids)
        roll = event_log.rolls.get(event.roll) if event.roll else None
        if roll and roll.label == event.words:  # the line above already names the spell
            roll = replace(roll, label="")
        if brief_misses and event.what == "missed" and event.who < 0:  # misses are frequent and have no effect
            verb = "miss" if len(combatant_ids) > 1 else "misses"
            faces_text = _format_attack_faces(roll.result) if roll else None
            yield join_inline(
                t"-# {names} {verb} {event_log.names[event.whom]}", faces_text, t"again" if event.again else None
            )
        elif sentence := _format_event_sentence(event_log, event, t"**{names}**", is_plural=len(combatant_ids) > 1):
            timing_note = t"has acted already" if event.again else t"for last round" if event.late else None
            subtext = join_inline(_format_roll_breakdown(roll) if roll else None, timing_note)
            yield join_lines(sentence + (t" **Down.**" if event.down else t""), subtext and t"-# {subtext}")


class _EventGroup(NamedTuple):
    """Consecutive events that are formatted as one line."""

    first_event: FightEvent
    combatant_ids: dict[int, None]  # an ordered set


def _group_events(event_log: FightEventLog, events: Sequence[FightEvent]) -> list[_EventGroup]:
    """Merge the consecutive `events` that `_can_join_group` accepts into groups, in order."""
    groups: list[_EventGroup] = []
    for event in events:
        if groups and _can_join_group(event_log, groups[-1], event):
            groups[-1].combatant_ids[event.who] = None
        else:
            groups.append(_EventGroup(event, {event.who: None}))
    return groups


def _can_join_group(event_log: FightEventLog, group: _EventGroup, event: FightEvent) -> bool:
    """Return whether `event` differs from those in `group` only in its combatant, and neither has dice to display."""
    first_event = group.first_event
    if event.what in ("cast", "turning", "hit") or event.roll in event_log.rolls or first_event.roll in event_log.rolls:
        return False
    if replace(event, who=first_event.who, roll=first_event.roll) != first_event:
        return False
    # A repeated event for one combatant needs its own line, or an amount would be lost. A miss has no amount.
    return event.what == "missed" or event.who not in group.combatant_ids


def _format_attack_faces(result: LoggableResult) -> Markdown:
    """Return the faces of the to-hit dice of `result`, as in `d20 [12]`."""
    to_hit = result.to_hit if isinstance(result, AttackResult) else result
    assert isinstance(to_hit, CheckResult)
    return _limit_line_breaks(format_faces(to_hit.check.mechanic, to_hit.faces))


def _format_event_sentence(
    event_log: FightEventLog, event: FightEvent, subject: Markup, *, is_plural: bool
) -> Markdown:
    """Return the sentence, with its emoji, that describes `event` with `subject` as its subject."""
    detail, amount, target_name = event.words, event.amount, event_log.names.get(event.whom, "")
    verb_suffix, copula = ("", "are") if is_plural else ("s", "is")
    against_clause = t" against {detail}" if detail else None
    damage_clause = t", and take{verb_suffix} **{amount}**" if amount else None
    amount_clause = t" for **{amount}**" if amount else None
    rider_clause = t", with {detail}" if detail else None
    sentences_by_event_type = {
        "hit": t"{'⚔️' if event.whom < 0 else '🩸'} {subject} hits {target_name}{amount_clause}{rider_clause}.",
        "missed": t"💨 {subject} {'miss' if is_plural else 'misses'} {target_name}.",
        "passed": t"✋ {subject} {'pass' if is_plural else 'passes'}.",
        "arrived": t"👣 {subject} join{verb_suffix} the fight.",
        "at a time": t"👣 The foes come {amount} at a time.",
        "cast": t"✨ {subject} casts {detail}.",
        "lapsed": t"❔ {subject}'s {detail}, for **{amount}**, was applied to no foe. "
        t"The GM's **Undo** brings it back.",
        "turning": t"✨ {subject} {_TURNING_FAILURE_TEXTS.get(event.words, 'turns the undead')}.",
        "destroyed": t"💥 {subject} {copula} destroyed.",
        "damage": t"💥 **{amount}** damage, or half on a save.",
        "hurt": t"💥 {subject} take{verb_suffix} **{amount}**.",
        "healed": t"💚 {subject} heal{verb_suffix} **{amount}**.",
        "adjusted": t"📝 The GM changes the hit points of {subject}.",
        "immune": t"🛡️ {subject} {copula} immune to its {detail}.",
        "no save": t"❔ {subject} {'have' if is_plural else 'has'} no save{against_clause} on the sheet. The GM rules.",
        "saved": t"✅ {subject} save{verb_suffix}{against_clause}{damage_clause}.",
        "failed": t"❌ {subject} fail{verb_suffix}{None if amount else t' to save'}{against_clause}{damage_clause}.",
        "effect": t"🌀 {subject}: {detail}.{t' Cannot act.' if event.stops else None}",
        "effect over": t"🌀 {subject}: no longer {detail}.",
    }
    return Markdown(sentences_by_event_type[event.what])


def _format_roll_breakdown(roll: LabelledResult[LoggableResult]) -> Markdown:
    """Return the label and the dice breakdown of an attack, check or dice `roll` on one line."""
    result, label = roll.result, t"{roll.label}"
    if isinstance(result, AttackResult):
        return join_inline(label, *map(_limit_line_breaks, format_attack_breakdown(result)))
    if isinstance(result, CheckResult):
        return join_inline(label, _limit_line_breaks(format_check_breakdown(result)))
    assert isinstance(result, RollBatch)
    return join_inline(label, _limit_line_breaks(format_dice_breakdown(result)))


def _limit_line_breaks(text: Markdown) -> Markdown:
    """Make a short `text` non-breaking. In a long one, prevent only the line breaks among its last four words."""
    if len(text.source) <= _MAX_NON_BREAKING_LENGTH:
        return make_non_breaking(text)
    words = text.split(" ")
    return NO_BREAK_SPACE.join([SPACE.join(words[:-3]), *words[-3:]])


def _iter_summary_lines(event_log: FightEventLog, events: Sequence[FightEvent]) -> Iterator[Markup]:
    """Yield one line for each combatant who was attacked, then the other events with similar ones adjacent."""
    attack_events = [event for event in events if event.what in _ATTACK_EVENT_TYPES]
    for target_id, attack_count in Counter(event.whom for event in attack_events).items():
        hits = [event for event in attack_events if event.whom == target_id and event.what == "hit"]
        damage, down_note = sum(hit.amount for hit in hits), t" **Down.**" if any(hit.down for hit in hits) else None
        hit_count_text = t"{len(hits)} of {format_count(attack_count, 'attack')} hit"
        yield (
            t"{'⚔️' if target_id < 0 else '🩸'} **{event_log.names[target_id]}** takes **{damage}**: "
            t"{hit_count_text}.{down_note}"
        )
    other_events = [event for event in events if event.what not in _ATTACK_EVENT_TYPES]
    other_events.sort(key=_get_summary_sort_key)
    yield from _iter_event_lines(event_log._replace(rolls={}), other_events)
    yield t"-# Every roll is in `/log export`."


def _get_summary_sort_key(event: FightEvent) -> tuple[int, bool]:
    """Return a key that sorts saves last, failures before successes, and keeps the order of other events."""
    if event.what not in ("failed", "saved"):
        return 0, False
    return 1 if event.what == "failed" else 2, event.down
