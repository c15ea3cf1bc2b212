"""Render the replies to a fight's commands and buttons, other than its card."""

from collections.abc import Iterator
from itertools import groupby

from bot.services.combat.attacks import AttackOutcome
from bot.services.combat.card_actions import FightActionResult, MoraleFailure
from bot.services.combat.cards import FightRoster
from bot.services.combat.effects import EffectOutcome
from bot.services.combat.fight_attacks import FightCommandResult, FoeHpOutcome
from bot.services.combat.health import HpOutcome
from bot.services.combat.morale import MoraleOutcome
from bot.services.combat.starting import FightStart
from bot.services.magic.fight_spells import FightMagicOutcome
from bot.services.magic.spells import CastOutcome, TurningOutcome
from bot.ui import health, magic, rolls
from bot.ui.actions import Action, ComponentEvent
from bot.ui.combat.events import format_number_ranges, render_events
from bot.ui.layout import (
    COMMA,
    MIDDLE_DOT,
    NO_BREAK_SPACE,
    join_inline,
    join_lines,
    join_names,
    join_truncated,
    truncate_markdown,
)
from bot.ui.markdown import (
    FAILURE_EMOJI,
    HIDDEN_EMOJI,
    SUCCESS_EMOJI,
    WARNING_EMOJI,
    Markdown,
    Markup,
    format_code,
    format_message,
)
from bot.ui.numbers import format_armour_class
from bot.ui.reply import AccentColour, Button, Reply, render_private_pages
from bot.ui.results import format_dice_breakdown, format_roll_number
from engine.gameplay.combat.combatants import Foe, FoeGroup
from engine.gameplay.combat.effects import format_effect
from engine.gameplay.combat.morale import is_morale_failure
from engine.gameplay.combat.state import Fight
from engine.importers.npcs import format_monster_attacks
from engine.text.plurals import pluralize_name

_MAX_EVENTS_LENGTH = 1500  # leaves space for a spell's own lines in a plain message


def render_fight_start(start: FightStart) -> Reply:
    """Render the roster privately after a fight starts or foes are added to it."""
    title = "Added. The foes are now" if start.is_addition else "The foes, as I read them"
    return render_roster(start.roster, t"{HIDDEN_EMOJI} **{title}**")


def render_roster(roster: FightRoster, heading: Markup = t"{HIDDEN_EMOJI} **The foes**") -> Reply:
    """Render the foes' stats privately under `heading`, with warnings about sheets that lack AC or hit points."""
    fight = roster.fight
    blocks: list[Markup] = [join_inline(heading, t"{fight.at_a_time} at a time" if fight.at_a_time else None)]
    for group_index, foe_group in enumerate(fight.kinds):
        foes = [foe for foe in fight.foes if foe.kind == group_index]
        group_text = join_lines(*_iter_foe_group_lines(fight, foe_group, foes, fight.morale_rolls.get(group_index)))
        blocks.append(truncate_markdown(t"\n{group_text}"))
    if roster.names_without_armour:
        blocks.append(t"{WARNING_EMOJI} No AC on the sheet, so unarmoured: {join_names(roster.names_without_armour)}")
    if roster.names_without_hp:
        blocks.append(
            t"{WARNING_EMOJI} No hit points on the sheet, so damage is only told: {join_names(roster.names_without_hp)}"
        )
    return render_private_pages(blocks, AccentColour.HIDDEN)


def _iter_foe_group_lines(
    fight: Fight, foe_group: FoeGroup, foes: list[Foe], morale_roll: int | None
) -> Iterator[Markup]:
    """Yield the GM's stat block for `foe_group`: stats, attacks, hit points, last morale check, saves and notes."""
    monster, pack = foe_group.monster, fight.house_rules.pack
    group_name = monster.name if len(foes) == 1 else f"{len(foes)} {pluralize_name(monster.name)}"
    yield join_inline(
        t"**{group_name}**",
        t"always hit" if monster.always_hit else format_armour_class(monster.armour, fight.house_rules.armour_style),
        t"HD {monster.hit_dice}",
        t"morale{NO_BREAK_SPACE}{monster.morale}" if monster.morale else t"no morale given",
    )
    if monster.attacks:
        attacks_text = truncate_markdown(t"{format_monster_attacks(monster)}", 600)
        yield t"{attacks_text}, {monster.attack:+} to hit"
    else:
        yield t"No attacks"
    is_lone_foe = foes[0].name == monster.name
    yield _format_foe_hp(foes[0]) if is_lone_foe else join_truncated(_iter_hp_entries(foes), 3000, MIDDLE_DOT)
    if morale_roll and monster.morale:
        outcome = "broke" if is_morale_failure(monster.morale, morale_roll, pack.fights.morale) else "held"
        yield t"Morale **{outcome}** at the last check, on a roll of{NO_BREAK_SPACE}{morale_roll}"
    if monster.harmed_only_by:
        vulnerabilities = " or ".join(monster.harmed_only_by)
        yield t"{WARNING_EMOJI} **Only {vulnerabilities} harms it.** I apply every hit, so **Undo** any other."
    saves = COMMA.join(
        (
            t"{pack.saves[save_key].name if save_key in pack.saves else save_key} {target}"
            for save_key, target in monster.saves.items()
        )
    )
    traits = [t"undead" if monster.undead else None, t"in its lair" if foe_group.lair else None]
    yield t"-# {join_inline(saves and t'Saves: {saves}', t'{monster.xp:,} XP', *traits)}"
    if foe_group.notes:
        notes = " · ".join(foe_group.notes)
        yield t"-# Not used: {truncate_markdown(t'{notes}', 600)}"


def _iter_hp_entries(foes: list[Foe]) -> Iterator[Markup]:
    """Yield the hit points of `foes`. Consecutive foes with the same hit points and effects share an entry."""
    for hp_text, matching_foes in groupby(foes, _format_foe_hp):
        yield t"#{format_number_ranges([foe.number for foe in matching_foes])}:{NO_BREAK_SPACE}{hp_text}"


def _format_foe_hp(foe: Foe) -> Markdown:
    """Return the hit points and effects of `foe`, with its maximum if it is hurt, or "down" at 0 HP."""
    if not foe.hp:
        return Markdown(t"down")
    max_hp_text = None if foe.hp == foe.max_hp else t"/{foe.max_hp}"
    effects = t" ({', '.join(map(format_effect, foe.effects))})" if foe.effects else None
    return Markdown(t"**{foe.hp}**{max_hp_text}{NO_BREAK_SPACE}hp{effects}")


def render_action_result(outcome: FightActionResult) -> Reply | None:
    """Render an action's warnings, or the GM's choice after a morale failure, privately.

    Return None if there is neither.
    """
    if not isinstance(outcome, MoraleFailure):
        return (
            render_private_pages([t"{WARNING_EMOJI} {format_message(note)}" for note in outcome]) if outcome else None
        )
    scores_text = COMMA.join((t"**{name}** ({score})" for name, score in outcome.scores.items()))
    buttons = [
        Button("Flee", ComponentEvent(Action.FIGHT_FLEE, outcome.card_id, outcome.round), "primary"),
        Button("Fight on", ComponentEvent(Action.FIGHT_ON, outcome.card_id, outcome.round)),
    ]
    return Reply(
        Markdown(t"{HIDDEN_EMOJI} Morale breaks: {scores_text}.\n-# The table has been told nothing."),
        private=True,
        buttons=buttons,
    )


def render_foes_flee(outcome: FightActionResult) -> Reply:
    """Replace the morale prompt with a confirmation that the foes flee, or with the warnings in `outcome`."""
    return _render_morale_decision(outcome, t"They flee. If any foes are left, tap **Foes attack** for them.")


def render_foes_fight_on(outcome: FightActionResult) -> Reply:
    """Replace the morale prompt with a confirmation that the foes fight on, or with the warnings in `outcome`."""
    return _render_morale_decision(outcome, t"They fight on.")


def _render_morale_decision(outcome: FightActionResult, text: Markup) -> Reply:
    """Replace the private morale prompt with the warnings in `outcome`, or with `text` if there are none."""
    notes_reply = render_action_result(outcome)
    return Reply(notes_reply.text if notes_reply else Markdown(text), private=True, replaces_message=True)


def render_attack_result(attack: AttackOutcome | FightCommandResult) -> Reply:
    """Render the result of `/attack`, whether it was made in a fight or outside one."""
    return render_fight_events(attack) if isinstance(attack, FightCommandResult) else rolls.render_attack(attack)


def render_fight_events(result: FightCommandResult) -> Reply:
    """Render the fight events in `result` publicly, with misses in full."""
    return Reply(render_events(result.event_log, _MAX_EVENTS_LENGTH, brief_misses=False))


def render_hp_result(change: HpOutcome | FoeHpOutcome) -> Reply:
    """Render the result of `/hp`: a change to characters, or privately a change to foes."""
    if isinstance(change, HpOutcome):
        return health.render_hp_change(change)
    rows = [
        join_inline(
            t"**{after.name}**", t"HP {before.hp} → **{after.hp}** of {after.max_hp}", None if after.hp else t"down"
        )
        for before, after in change.foes
    ]
    return Reply(Markdown(t"{HIDDEN_EMOJI} {join_truncated(rows, _MAX_EVENTS_LENGTH)}"), private=True)


def render_magic_result(result: CastOutcome | TurningOutcome | FightMagicOutcome) -> Reply:
    """Render the `result` of `/cast` or `/turn`. In a fight, add its events and what the GM must still apply."""
    if not isinstance(result, FightMagicOutcome):
        return magic.render_cast(result) if isinstance(result, CastOutcome) else magic.render_turning(result)
    reply = render_magic_result(result.outcome)
    reply.text = join_lines(reply.text, render_events(result.event_log, _MAX_EVENTS_LENGTH))
    cast = result.outcome if isinstance(result.outcome, CastOutcome) else None
    if cast and cast.spell.does == "damage" and not (cast.target_name or cast.spell.save):
        reply.text += t"\n-# It named no target, so it is not applied. The GM can use `/hp`."
    elif cast and not cast.spell.can_change_hp and (cast.spell.effect or cast.is_on_foes):
        effect_command = f"/effect {cast.request.target or 'foes'} {cast.spell.effect or cast.spell.name.lower()}"
        reply.text += (
            t"\n**Not applied yet.** The GM rules who is affected, and names them: {format_code(effect_command)}"
        )
    return reply


def render_effect_result(change: EffectOutcome) -> Reply:
    """Render the result of `/effect`: the effects that changed, or privately the list of active effects."""
    text = render_events(change.event_log, _MAX_EVENTS_LENGTH) or Markdown(t"Nobody in the party has an effect.")
    if not change.is_listing and any(event.what == "effect" and not event.stops for event in change.event_log.events):
        text += t"\n-# A reminder only: it changes no roll, and they still act."
    return Reply(text, private=change.is_listing)


def render_morale_check(check: MoraleOutcome) -> Reply:
    """Render the outcome and the dice of a `/morale` check."""
    emoji, outcome = (FAILURE_EMOJI, "They break") if check.has_failed else (SUCCESS_EMOJI, "They hold")
    roll = check.roll
    breakdown = (
        join_inline(format_dice_breakdown(roll.result), format_roll_number(roll.serial))
        if roll
        else "That score needs no roll."
    )
    heading = join_inline(t"{emoji} **Morale {check.score}**", t"{check.label}")
    return Reply(join_lines(heading, t"**{outcome}**", t"-# {breakdown}"), private=check.is_private)
