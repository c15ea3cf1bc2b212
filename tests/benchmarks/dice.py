"""Benchmark rolls against d20 and oneroll, and exact odds against icepool and dyce.

Usage: `python -m tests.benchmarks.dice`. Times are CPU time, the minimum of several rounds that alternate between the
two implementations.
"""

import sys
from collections.abc import Callable
from statistics import geometric_mean
from time import process_time

import d20
import icepool
import oneroll
from dyce import H
from icepool import d
from icepool.generator.pool import PoolSource

import engine
from engine.dice.parser import parse_notation
from engine.rules import checks, contests, ladder

ROUND_COUNT, ROUND_SECONDS = 7, 0.02

# Each value is d20's notation for the roll, or None if it is the same.
ROLL_CASES = {
    "1d20+5": None,
    "d20": None,
    "3d6": None,
    "1d100": None,
    "4d6kh3": None,
    "2d20kl1+7": None,
    "1d8+2d6+3": None,
    "(2d6+3)*10": None,
    "1d8 [fire] + 2": None,
    "1d20+16>=21": None,
    "2d6ro1": None,
    "8d6rr<=2": "8d6rr<3",
    "3d6!": "3d6e6",
    "20d20kh10": None,
    "10d1000": None,
    "100d100": None,
    "1000d6": None,
}

ODDS_CASES = {
    "1d20+5": lambda: d(20) + 5,
    "3d6": lambda: 3 @ d(6),
    "4d6kh3": lambda: d(6).highest(4, 3),
    "2d20kl1": lambda: d(20).lowest(2, 1),
    "1d8+2d6+3": lambda: d(8) + 2 @ d(6) + 3,
    "(2d6+3)*10": lambda: (2 @ d(6) + 3) * 10,
    "4d20/4": lambda: (4 @ d(20)) // 4,
    "2d6ro1": lambda: 2 @ d(6).reroll([1], depth=1),
    "3d6!": lambda: 3 @ d(6).explode(depth=10),
    "8d6cs>=5": lambda: 8 @ (d(6) >= 5),
    "20d20kh10": lambda: d(20).highest(20, 10),
    "40d6": lambda: 40 @ d(6),
    "200d6": lambda: 200 @ d(6),
}

COMMON_ROLL_CASES = ("1d20+5", "4d6kh3", "2d8+1d6+3")
SMALL_ODDS_CASES = {"1d20+5": lambda: H(20) + 5, "3d6": lambda: 3 @ H(6), "1d8+1d6": lambda: H(8) + H(6)}


def measure_cpu_seconds(function: Callable[[], object], call_count: int, setup: Callable[[], object] | None) -> float:
    """Return the mean CPU time in seconds of a call of `function`. `setup` runs before each call and is not timed."""
    if setup is None:
        start = process_time()
        for _ in range(call_count):
            function()
        return (process_time() - start) / call_count
    total_seconds = 0.0
    for _ in range(call_count):
        setup()
        total_seconds += measure_cpu_seconds(function, 1, None)
    return total_seconds / call_count


def compare_speed(name, candidate, baseline, setup=None, round_count=ROUND_COUNT) -> float:
    """Time `candidate` and `baseline`, print a table row, and return the speedup of `candidate`."""
    min_seconds = [measure_cpu_seconds(function, 1, setup) for function in (candidate, baseline)]
    for _ in range(round_count):
        for index, function in enumerate((candidate, baseline)):
            call_count = min(200 if setup else 5000, int(ROUND_SECONDS / min_seconds[index]) + 1)
            min_seconds[index] = min(min_seconds[index], measure_cpu_seconds(function, call_count, setup))
    print(
        f"{name:<22}{min_seconds[0] * 1e6:>12,.1f}{min_seconds[1] * 1e6:>16,.1f}"
        f"{min_seconds[1] / min_seconds[0]:>9.2f}x"
    )
    return min_seconds[1] / min_seconds[0]


def print_table_header(title: str, baseline_name: str) -> None:
    """Print the header of a table that compares Tenfoot with the library `baseline_name`."""
    print(f"\n{title:<22}{'Tenfoot µs':>12}{baseline_name + ' µs':>16}{'faster':>10}")


def check_speedup(description: str, ratio: float, target: int) -> bool:
    """Print and return whether `ratio` is at least `target`."""
    print(f"  {description}: {ratio:.1f}x, {'meets' if ratio >= target else 'MISSES'} the target of {target}x")
    return ratio >= target


def check_speedups(ratios: list[float], target_mean: int) -> list[bool]:
    """Return whether the minimum of `ratios` is at least 2 and their geometric mean is at least `target_mean`."""
    return [
        check_speedup("least", min(ratios), 2),
        check_speedup("geometric mean", geometric_mean(ratios), target_mean),
    ]


def benchmark_rolls(cached: bool) -> list[bool]:
    """Compare rolls with d20, with or without the parse caches, and return whether each target is met."""
    print_table_header("Rolls, cached" if cached else "Rolls, never seen", "d20")
    roller = d20.Roller(d20.RollContext(max_rolls=10_000))

    def roll_with_tenfoot(dice):
        if not cached:
            parse_notation.cache_clear()
        return str(engine.roll(dice))

    def roll_with_d20(dice):
        if not cached:
            roller._parse_cache.clear()
        return str(roller.roll(dice))

    ratios = [
        compare_speed(
            dice, lambda dice=dice: roll_with_tenfoot(dice), lambda d20_dice=d20_dice or dice: roll_with_d20(d20_dice)
        )
        for dice, d20_dice in ROLL_CASES.items()
    ]
    return check_speedups(ratios, 5)


def clear_odds_caches() -> None:
    """Clear the caches of Tenfoot and icepool, so that the next odds calculation is cold."""
    # icepool caches sums and pools on the die itself, so clearing its standard dice clears those too.
    for cached_function in (
        parse_notation,
        checks._calculate_success_chance,
        icepool.d,
        icepool.z,
        PoolSource._new_raw,
    ):
        cached_function.cache_clear()
    icepool.math.comb_row_cache.clear()
    vars(icepool.evaluator.sum_evaluator).pop("_cache", None)


def build_ladder_margin(score: int, dc: int = 0) -> icepool.Die:
    """Return the icepool distribution of the margin of a ladder check with `score` against `dc`."""
    return (3 @ d(6)).map(ladder.get_modifier) + (ladder.get_modifier(score) - dc)


def benchmark_odds() -> list[bool]:
    """Compare cold exact odds with icepool, and return whether each target is met."""
    print_table_header("Odds, cold", "icepool")
    ratios = [
        compare_speed(dice, lambda dice=dice: engine.distribution(dice), baseline, clear_odds_caches)
        for dice, baseline in ODDS_CASES.items()
    ]
    ratios.append(
        compare_speed(
            "STR 17 against DC 2",
            lambda: checks.Check("ladder", "STR", 17, dc=2).chance,
            lambda: build_ladder_margin(17, 2).probability(">=", 0),
            clear_odds_caches,
        )
    )
    ratios.append(
        compare_speed(
            "STR 18 against STR 10",
            lambda: contests.Contest(checks.Check("ladder", "STR", 18), checks.Check("ladder", "STR", 10)).odds,
            lambda: (build_ladder_margin(18) >= build_ladder_margin(10)).probability(True),
            clear_odds_caches,
        )
    )
    largest_case_ratio = compare_speed(
        "100d100", lambda: engine.distribution("100d100"), lambda: 100 @ d(100), clear_odds_caches, round_count=0
    )
    return [*check_speedups([*ratios, largest_case_ratio], 10), check_speedup("100d100", largest_case_ratio, 500)]


def benchmark_common_rolls() -> bool:
    """Compare formatted common rolls with oneroll, and return whether the target is met."""
    print_table_header("Everyday rolls, printed", "oneroll")
    ratios = [
        compare_speed(dice, lambda dice=dice: str(engine.roll(dice)), lambda dice=dice: str(oneroll.roll(dice)))
        for dice in COMMON_ROLL_CASES
    ]
    return check_speedup("least", min(ratios), 1)


def benchmark_small_odds() -> bool:
    """Compare uncached small distributions with dyce, and return whether the target is met."""
    print_table_header("Small odds, never seen", "dyce")

    def calculate_with_tenfoot(dice):
        parse_notation.cache_clear()
        return engine.distribution(dice)

    return check_speedup(
        "least",
        min(
            compare_speed(dice, lambda dice=dice: calculate_with_tenfoot(dice), baseline)
            for dice, baseline in SMALL_ODDS_CASES.items()
        ),
        2,
    )


def main() -> bool:
    """Run the dice benchmarks, and return whether every target is met."""
    return all(
        [
            *benchmark_rolls(cached=True),
            *benchmark_rolls(cached=False),
            benchmark_common_rolls(),
            *benchmark_odds(),
            benchmark_small_odds(),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
