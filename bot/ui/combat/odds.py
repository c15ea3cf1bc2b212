"""Build the `/odds fight` report. Arguments and results can be pickled, so that a worker process can run it."""

from collections.abc import Iterator

from bot.services.combat.odds import FightOddsQuery
from bot.ui.charts import BarStyle, ChartRow, draw_row_chart
from bot.ui.layout import COMMA, join_inline, join_lines, join_names, join_truncated
from bot.ui.markdown import Markup
from bot.ui.reply import ChartReport
from engine.gameplay.combat.routines import get_default_routine
from engine.gameplay.combat.simulation import MAX_ROUND_COUNT, SimulationResult, simulate_fights
from engine.models.foes import MonsterGroup
from engine.rules.armour import format_armour
from engine.text.plurals import pluralize_name


def build_fight_odds_report(query: FightOddsQuery) -> ChartReport:
    """Simulate the fight in `query`, and build the report of its outcomes."""
    return render_simulation(query, simulate_fights(*query))


def render_simulation(query: FightOddsQuery, outcome: SimulationResult) -> ChartReport:
    """Render the `outcome` of simulating `query` as text and a chart."""
    outcome_counts: list[tuple[str, int, BarStyle]] = [
        ("The party wins", outcome.win_count, "success"),
        ("Someone dies", outcome.death_count, "draw"),
        ("Everyone is lost", outcome.wipe_count, "failure"),
    ]
    rows = [
        ChartRow(label, [(run_count / outcome.run_count, style)], _format_sample_percent(run_count, outcome.run_count))
        for label, run_count, style in outcome_counts
    ]
    party = join_truncated(
        [t"{combatant.name} {combatant.hp} hp" for combatant in query.party if combatant.hp], 400, COMMA
    )
    foes = join_names([_format_group(query, group) for group in query.foes.groups], 600, t"; ")
    mean_round_count = outcome.round_count / outcome.run_count
    sample_text = t"from {outcome.run_count:,} fights of about {mean_round_count:.1f} rounds"
    text = join_lines(
        t"**Odds** against {foes}",
        *(t"{row.label}: **{row.value}**" for row in rows),
        join_inline(t"-# ±{outcome.margin_of_error:.1%}, {sample_text}", party),
        t"-# Weapons only. Nobody retreats, 0 HP is death, and foes flee when their morale breaks.",
        join_truncated([t"-# {caveat}" for caveat in _iter_caveats(query, outcome)], 500),
    )
    alt_text = "; ".join(f"{row.label}: {row.value}" for row in rows)
    return ChartReport(text, draw_row_chart(f"In {outcome.run_count:,} fights", rows, alt_text))


def _format_sample_percent(count: int, run_count: int) -> str:
    """Format `count` as a percentage of `run_count`, but never as 0% or 100%: a sample cannot show certainty."""
    if count < run_count / 100:
        return "under 1%"
    return "over 99%" if count > run_count * 0.99 else f"{count / run_count:.0%}"


def _format_group(query: FightOddsQuery, group: MonsterGroup) -> str:
    """Return the count, name, AC and hit dice of `group`, as in `6 Goblins (AC 6 [13], HD 1-1)`."""
    monster, number = group.monster, group.get_count_notation(query.foes.lair)
    name = monster.name if number == "1" else f"{number} {pluralize_name(monster.name)}"
    return f"{name} ({format_armour(monster.armour, query.house_rules.armour_style)}, HD {monster.hit_dice})"


def _iter_caveats(query: FightOddsQuery, outcome: SimulationResult) -> Iterator[Markup]:
    """Yield the simulation's limitations: unarmed characters, ignored monster features and undecided fights."""
    rules = query.house_rules.pack.monster_rules
    if unarmed_names := [
        combatant.name for combatant in query.party if combatant.hp and not combatant.combat_stats.wielded_weapon
    ]:
        yield t"With no weapon, so never attacking: {join_names(unarmed_names, 150)}."
    for monster in (group.monster for group in query.foes.groups):
        simulated_attacks = get_default_routine(monster, query.house_rules)
        ignored_features = [
            attack.name for routine in monster.attacks for attack in routine if attack not in simulated_attacks
        ]
        for attack in simulated_attacks:
            if not any(rider.kills or rider.effect for rider in rules.match_riders(attack).values()):
                ignored_features += attack.riders
        if monster.harmed_only_by:
            ignored_features.append(f"that only {' or '.join(monster.harmed_only_by)} harms it")
        if ignored_features:
            caveat = f"Not counted for {monster.name}: {', '.join(dict.fromkeys(ignored_features))}."
            yield t"{caveat}"
    if undecided_count := outcome.run_count - outcome.win_count - outcome.wipe_count:
        yield t"{undecided_count:,} were undecided after {MAX_ROUND_COUNT} rounds."
