"""Build the `/log luck` report, which compares each player's dice with fair dice."""

from collections.abc import Iterable

from bot.ui.charts import ChartColumn, draw_column_chart, format_column_range, format_decimal
from bot.ui.layout import join_inline, join_lines, join_truncated
from bot.ui.markdown import Markdown
from bot.ui.reply import Chart, ChartReport
from engine.errors import Refusal
from engine.roll_log.roll_statistics import (
    Die,
    DieTally,
    FaceGroup,
    PlayerRolls,
    apply_bonferroni_correction,
    calculate_luck_statistics,
    calculate_uniformity_p_value,
)
from engine.text.normalization import format_count, truncate_text

MIN_ORDINARY_CHANCE, MIN_UNCOMMON_CHANCE = 1 / 20, 1 / 1000  # the lower bound of each verdict
MAX_DIE_SIZE_COUNT = 4  # per player
MAX_PLAYERS_SECTION_LENGTH = 3200
_TOO_FEW_MESSAGE = Markdown(t"too few to judge")

_METHOD_MESSAGE = (
    t"Every die counts as it fell, dropped ones too, before bonuses. "
    t"Verdicts allow for the number of players and dice compared."
)


def build_luck_report(throws: PlayerRolls, die_filter: Die | None) -> ChartReport:
    """Build the report for `throws`, ordered newest first, restricted to `die_filter` if it is given.

    Raise `Refusal` if there are no dice to count.
    """
    luck = calculate_luck_statistics(throws, die_filter)
    if not luck.roll_count:
        raise Refusal(t"The log has no {die_filter or 'dice'} to count. Roll some, then ask again.")
    # 1 for the test of the spread of faces
    comparison_count = 1 + sum(len(player.tallies) for player in luck.players.values())
    ranked_blocks = [
        _format_ranked_player(name, tallies.values(), comparison_count) for name, tallies in luck.players.values()
    ]
    ranked_blocks.sort(key=lambda ranked_block: ranked_block[0])

    charted_die = die_filter or luck.commonest_die
    groups, dice_count = luck.build_histogram(charted_die), luck.face_counts[charted_die].total()
    chance = calculate_uniformity_p_value(groups)
    spread_verdict = (
        _TOO_FEW_MESSAGE if chance is None else _format_verdict(apply_bonferroni_correction(chance, comparison_count))
    )
    lowest_chance = min(
        ranked_blocks[0][0], 1 if chance is None else apply_bonferroni_correction(chance, comparison_count)
    )
    text = join_lines(
        join_inline(t"**Luck**", t"{format_count(luck.roll_count, 'roll')}"),
        t"**Nothing here is out of the ordinary.**"
        if lowest_chance >= MIN_ORDINARY_CHANCE
        else t"Something stands out, in bold below.",
        join_truncated([block for _, block in ranked_blocks], MAX_PLAYERS_SECTION_LENGTH),
        t"**Everyone's {charted_die}**",
        join_inline(t"The spread of faces over {format_count(dice_count, 'die', 'dice')}", spread_verdict),
        _METHOD_MESSAGE,
    )
    return ChartReport(text, _draw_faces_chart(groups, charted_die, dice_count))


def _format_ranked_player(name: str, tallies: Iterable[DieTally], comparison_count: int) -> tuple[float, Markdown]:
    """Return a sort key and the player's lines. Unusual results sort first, so that truncation never hides them."""
    ranked_tallies = [
        (min(apply_bonferroni_correction(tally.p_value, comparison_count), MIN_ORDINARY_CHANCE), tally)
        for tally in tallies
    ]
    ranked_tallies.sort(key=lambda pair: (pair[0], -pair[1].dice_count))
    tally_lines = [
        _format_tally(tally, chance, comparison_count) for chance, tally in ranked_tallies[:MAX_DIE_SIZE_COUNT]
    ]
    tally_lines = [line for line in tally_lines if not line.source.endswith(_TOO_FEW_MESSAGE.source)] or tally_lines[:1]
    omitted_count = len(ranked_tallies) - len(tally_lines)
    return ranked_tallies[0][0], join_lines(
        t"**{truncate_text(name, 40)}**",
        *tally_lines,
        t"…and {format_count(omitted_count, 'other size')} of die" if omitted_count else None,
    )


def _format_tally(tally: DieTally, chance: float, comparison_count: int) -> Markdown:
    """Return the total and expected total of `tally`, with the verdict for `chance` or "too few to judge"."""
    has_enough_dice = apply_bonferroni_correction(tally.min_p_value, comparison_count) < MIN_ORDINARY_CHANCE
    return join_inline(
        t"{tally.dice_count}{tally.die} came to {tally.total:,}, {format_decimal(tally.expected_total)} expected",
        _format_verdict(chance) if has_enough_dice else _TOO_FEW_MESSAGE,
    )


def _format_verdict(chance: float) -> Markdown:
    """Return "ordinary", "uncommon" or "very unusual" for the p-value `chance`, the last two with their frequency."""
    if chance >= MIN_ORDINARY_CHANCE:
        return Markdown(t"ordinary")
    if chance >= MIN_UNCOMMON_CHANCE:
        return Markdown(t"**uncommon**, but fair dice do it in about 1 report in {float(f'{1 / chance:.1g}'):,.0f}")
    return Markdown(t"**very unusual**: fair dice do it in under 1 report in {1 / MIN_UNCOMMON_CHANCE:,.0f}")


def _draw_faces_chart(groups: list[FaceGroup], die: Die, dice_count: int) -> Chart:
    """Draw the column chart of the observed and expected counts of the faces of `die`."""
    columns = [
        ChartColumn(group.faces[0], group.faces[-1], group.observed, expected=group.expected) for group in groups
    ]
    title = f"{die}: faces of {format_count(dice_count, 'die', 'dice')}"
    counts = "; ".join(f"{format_column_range(column)} came up {column.height:,.0f}" for column in columns)
    alt_text = f"Bar chart. {title}, with {format_decimal(groups[0].expected)} expected in each full bar. {counts}."
    return draw_column_chart(title, columns, alt_text, lambda count: f"{count:,.0f}", min_step=1)
