"""Test the statistics of `/log luck` against exact distributions and chi-squared tables."""

import pytest

from engine import distribution
from engine.roll_log.roll_statistics import (
    MAX_EXACT_DICE_COUNT,
    Die,
    DieTally,
    FaceGroup,
    RolledFaces,
    calculate_luck_statistics,
    calculate_uniformity_p_value,
)


def calculate_exact_chance(tally):
    """Return the exact chance of a total at least as far from the expected total as that of `tally`."""
    deviation = abs(tally.total - tally.expected_total)
    return distribution(f"{tally.dice_count}d{tally.die.sides}").calculate_probability(
        lambda total: abs(total - tally.expected_total) >= deviation
    )


@pytest.mark.parametrize(("die_count", "sides"), [(1, 20), (2, 2), (3, 6), (40, 6), (5, 20)])
def test_small_samples_are_exact(die_count, sides):
    for total in range(die_count, die_count * sides + 1):
        tally = DieTally(Die(sides), die_count, total)
        assert tally.p_value == pytest.approx(calculate_exact_chance(tally))
    assert tally.p_value == pytest.approx(tally.min_p_value)


@pytest.mark.parametrize("sides", [2, 6, 20])
def test_large_samples_are_close_and_never_overstate_a_rarity(sides):
    die_count = MAX_EXACT_DICE_COUNT + 1
    for total in range(die_count, die_count * sides, sides):
        tally = DieTally(Die(sides), die_count, total)
        exact_chance = calculate_exact_chance(tally)
        assert tally.p_value == pytest.approx(exact_chance, abs=0.005)
        assert exact_chance > 0.01 or tally.p_value >= exact_chance


@pytest.mark.parametrize(
    ("face_count", "critical_value"), [(2, 3.841), (3, 5.991), (6, 11.070), (19, 28.869), (20, 30.144)]
)
def test_the_spread_agrees_with_tables_of_chi_squared(face_count, critical_value):
    deviation = (critical_value * 100 / 2) ** 0.5
    groups = [FaceGroup(range(1), 100 + offset, 100) for offset in [deviation, -deviation, *[0] * (face_count - 2)]]
    assert calculate_uniformity_p_value(groups) == pytest.approx(0.05, abs=1e-4)


def test_the_spread_at_its_extremes():
    def calculate_chance(faces):
        return calculate_uniformity_p_value(
            calculate_luck_statistics([(1, "Ann", [RolledFaces(Die(6), faces)])]).build_histogram(Die(6))
        )

    assert calculate_chance([6] * 29) is None
    assert calculate_chance([1, 2, 3, 4, 5, 6] * 5) == 1
    assert calculate_chance([6] * 100_000) == 0


def test_dice_are_counted_by_player_and_size_under_the_newest_name():
    rolls = [
        (1, "New", [RolledFaces(Die(6), [1, 2]), RolledFaces(Die(20), [20]), RolledFaces(Die(1), [1])]),
        (2, "New", [RolledFaces(Die(6), [3])]),
        (1, "Old", [RolledFaces(Die(6), [6])]),
        (3, "", []),
    ]
    luck = calculate_luck_statistics(rolls)
    assert luck.players == {
        1: ("New", {Die(6): DieTally(Die(6), 3, 9), Die(20): DieTally(Die(20), 1, 20)}),
        2: ("New", {Die(6): DieTally(Die(6), 1, 3)}),
    }
    assert (luck.roll_count, luck.commonest_die) == (3, Die(6))
    assert calculate_luck_statistics(rolls, die_filter=Die(20)).players == {
        1: ("New", {Die(20): DieTally(Die(20), 1, 20)})
    }


@pytest.mark.parametrize("sides", [2, 20, 21, 100, 257, 1_000_000])
def test_groups_of_faces_cover_the_die(sides):
    groups = calculate_luck_statistics([(1, "Ann", [RolledFaces(Die(sides), [1, sides, sides])])]).build_histogram(
        Die(sides)
    )
    assert sum(len(group.faces) for group in groups) == sides
    assert (groups[0].observed, groups[-1].observed) == (1, 2)
    assert sum(group.expected for group in groups) == pytest.approx(3)
