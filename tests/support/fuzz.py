"""Fuzz a parser with atheris.

Usage: `python -m tests.support.fuzz [dice|table|sheet|workbook|monster] -max_total_time=180`.

`dice` covers the notation and check phrase parsers; the test suite runs the same two targets on text from Hypothesis.
The other targets fail on any exception except `Refusal`, and on input whose run time grows much faster than its size.
"""

import random
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from time import process_time

from engine.dice.odds_cost import estimate_odds_cost

try:
    import atheris
except ImportError:
    atheris = None

with atheris.instrument_imports(include=["engine"]) if atheris and __name__ == "__main__" else nullcontext():
    from engine.dice import odds
    from engine.dice.parser import parse_notation
    from engine.dice.rolling import BreakdownStyle, roll_notation
    from engine.dice.source import create_seeded_dice
    from engine.errors import Refusal
    from engine.importers.sheets import workbook  # noqa: F401  (read_file would import it too late to be instrumented)
    from engine.importers.sheets.loader import parse_sheet_file, parse_sheet_text
    from engine.importers.tables import pages  # noqa: F401  (nor would read_table)
    from engine.importers.tables.loader import parse_table
    from engine.models.serialization import dump_sheet
    from engine.packs.loader import load_built_in_pack
    from engine.parsing.commands.check_words import read_phrase
    from engine.parsing.sheet_text.statline import read_stats
    from engine.parsing.stat_blocks.foes import parse_foes
    from engine.parsing.stat_blocks.parser import is_likely_stat_line, parse_monsters
    from engine.rules.difficulty import parse_difficulty
    from engine.rules.house_rules import HouseRules
    from engine.rules.mechanics import CHECK_RULES
    from engine.rules.request_resolution import make_check
    from engine.rules.stat_names import build_sheetless_stat
    from tests.benchmarks.limits import build_row_xml, build_workbook_parts, build_zip

MODIFIERS = (("str", 2), ("dex", -1))

# Coverage cannot see inside a regular expression, so the fuzzer is told the words.
# fmt: off
NOTATION_TOKENS = [
    "1d20", "3d6", "d%", "4dF", "d66", "d00", "d", "0", "1", "2", "10", "kh", "kl", "k", "dl", "dh", "ro", "rr", "r",
    "e", "p", "!", "!!", "cs", ">=", "<=", ">", "<", "=", "≥", "+", "-", "−", "*", "x", "×", "/", "(", ")", "[", "]",
    "[fire]", "#", ";", " ", ",", "in", "6x", "str", "dex", "adv", "drop", "４", "\n", "\u2060",
]
PHRASE_TOKENS = [
    "str", "strength", "stealth", "save", "poison", "vs", "dc", "dc:", "target", "bonus", "score", "rule:", "break21",
    "all", "good", "great", "adv", "dis", "tool", "expert", "carry", "show:", "blind", "secret", "needs", "half",
    "0", "2", "8", "17", "23", "+", "-", "#", ",", ":", " ", "−", "２",
]
TABLE_TOKENS = [
    "Weight", "50%", "3-Jan", "+mod", "Columns: ", " · ", "**", "](", "<br>", "```", "---", "> ", "null", "[]", "{}",
    "1-3 ", "4. ", "96-00", "12+", " or less", " to ", "<=", "≥", "[[", "]]", "2d6", "d66", "d%", "ladder", "result",
    "# ", "- ", "|", "|---|", "│", ";", ",", "\t", '"', '""', ":", "\n", "\r", "\u0301\u0316", "ﷺ", "４",
]
TABLE_SEED_INPUTS = [
    "2d6\n2-6 [[1d4]] rats\n7+ Rain", "d4,Result\n1-2,a\n3-4,b", "|d2|x|y|\n|-|-|-|\n|1|a|3|\n|2|**b**|4|", "a; b",
    "Result;Weight\na;3\nb;1", "min,max,x\n1,2,a\n3,4,b", "|1|a|3|c|\n|2|b|4|d|", "d2,d4,x\n1,1-3,a\n2,4,b",
    "# A\n- a\n- b\n# Fuzz\n1. c\n   d\n2. e", '[{"roll":[1,2],"x":"a"},{"roll":3,"x":"b"}]',
    '{"formula":"d2","results":[{"range":[1,1],"text":"<p>a"},{"range":[2,2],"text":"[[/r d4]]"}]}',
    '{"dice":"d2","columns":["a"],"entries":[{"low":1,"high":1,"text":"a"},{"low":2,"high":2,"text":"b"}]}',
]
SHEET_TOKENS = [
    "name", "Name:", "class", "thief", "level", "str", "dex", "hp", "max", "ac", "aac", "thac0", "attack", "save",
    "poison", "magic", "skills", "skill", "weapons", "weapon", "remove", "npc", "notes:", "expert", "missile", "2in6",
    "87%", "1d8+1", "5 [14]", "(+2)", "lotfp", "**", "```", "|", "│", ",", ";", "\t", "  ", '"', "\\", "\n", "null",
    "true", "[]", "{}", "1e999", "\u0301\u0316", "ﷺ", "４", "²", "İ",
]
MONSTER_TOKENS = [
    "AC ", "HD ", "hp ", "Att ", "#AT ", "D ", "Dam ", "Damage: ", "THAC0 ", "SV ", "Save F", "ML ", "XP ", "CL/XP ",
    "NA ", "TT ", "MV ", "5 [14]", "3+1*", "½", "2 × claw (1d4)", "1-6", "2d4", "/", " or ", " and ", " + poison",
    "by weapon", " each", "†", "(", ")", "; ", ", ", ": ", "\n", "| ", "**", "# ", "goblins", "hydra 7", "lair",
    "surprised", " at a time", "—", "４", "²", "٣", "İ",
]
XML_TOKENS = [
    "<row>", "</row>", '<row r="9"/>', "<c/>", '<c r="XFD1"/>', "<v>1</v>", "<f>A1</f>", ' t="s"', ' t="b"', ' t="str"',
    ' s="1"', "<si/>", "<r><t>a</t></r>", "<xf/>", "<!DOCTYPE a>", "&#10;", "1e999", "nan", "yyyy", "[h]", "Skills",
]
# fmt: on

HOUSE_RULES = HouseRules()
WORKBOOK_PARTS = build_workbook_parts(
    build_row_xml(["Name", "STR", "Lore", "Skills"])
    + '<row r="3"><c r="A3" t="s"><v>0</v></c><c><f>8+1</f><v>9</v></c><c s="1"><v>0.5</v></c></row>',
    "<si><t>Hob</t></si>",
    '<numFmts><numFmt numFmtId="200" formatCode="0%"/></numFmts><cellXfs><xf/><xf numFmtId="200"/></cellXfs>',
)
PART_SEPARATOR = "\f"
SCALING_INPUT_LENGTHS = (480, 3_840, 30_720)  # the middle value is just under the line length limit


def fuzz_notation(text: str) -> None:
    """Assert that `text` raises a `Refusal` with a message, or else rolls within its bounds and round-trips."""
    try:
        notation = parse_notation(text, MODIFIERS)
        rolls = roll_notation(notation, create_seeded_dice(b"fuzz", 0, 0))
    except Refusal as refusal:
        assert str(refusal)
        return
    assert len(str(rolls).split("\n")) == len(rolls.rolls)
    for roll in rolls.rolls:
        assert roll.expression.root.low <= roll.total <= roll.expression.root.high
        assert roll.format_breakdown(BreakdownStyle(max_dice_shown=2)).endswith(f"= {roll.total}")
    for expression in notation.expressions:
        assert parse_notation(str(expression), MODIFIERS, logged=True).expressions == (expression,)
    with suppress(Refusal):
        cost_estimate = estimate_odds_cost(notation.expressions[0].root)
        if cost_estimate.microseconds < 500:
            distribution = odds.calculate_distribution(notation._replace(expressions=notation.expressions[:1]))
            assert sum(distribution.weights) == distribution.total_weight
            assert rolls.totals[0] in dict(distribution.iter_weighted_outcomes())


def fuzz_phrase(text: str) -> None:
    """Assert that `text` raises a `Refusal` with a message, or else gives a check whose roll agrees with its chance."""
    with suppress(Refusal):
        parse_difficulty(text)
    try:
        phrase = read_phrase(text)
        house_rules = HouseRules(rule=list(CHECK_RULES)[len(text) % len(CHECK_RULES)])
        check = make_check(build_sheetless_stat(phrase.stat, 13, house_rules.pack), phrase, house_rules)
    except Refusal as refusal:
        assert str(refusal)
        return
    assert check.chance > 0 if check.roll(create_seeded_dice(b"fuzz", 0, 0)).is_success else check.chance < 1


def fuzz_dice(text: str) -> None:
    """Run the notation and check phrase targets on `text`."""
    fuzz_notation(text)
    fuzz_phrase(text)


def fuzz_table(text: str) -> None:
    """Assert that `text` raises `Refusal`, or else parses as a table that can be rolled and round-trips."""
    with suppress(Refusal):
        table, _ = parse_table("Fuzz", text, None)
        table.build_roll(0).roll(create_seeded_dice(b"fuzz", 0, 0))
        assert sum(table.calculate_probabilities()) == 1
        try:
            assert parse_table("Fuzz", table.to_text(), None)[0] == table
        except Refusal as refusal:
            assert "at most" in str(refusal)  # escapes make a line longer


def fuzz_sheet(text: str) -> None:
    """Parse `text` as a stat line and as an imported sheet, and serialize every sheet that results."""
    with suppress(Refusal):
        dump_sheet(read_stats(text, HOUSE_RULES).new_sheet("Fuzz"))
    with suppress(Refusal):
        for imported in parse_sheet_text(text, HOUSE_RULES):
            dump_sheet(imported.sheet)


def fuzz_workbook(text: str) -> None:
    """Parse a workbook whose XML parts are `text`, split at `PART_SEPARATOR`.

    The parts are mutated instead of the zip file, because a mutated zip file would only fail its checksum.
    """
    parts = WORKBOOK_PARTS | dict(zip(reversed(WORKBOOK_PARTS), text.split(PART_SEPARATOR), strict=False))
    with suppress(Refusal):
        parse_sheet_file(build_zip(parts, zipfile.ZIP_STORED), HOUSE_RULES)


def fuzz_monster(text: str) -> None:
    """Assert that `text` raises `Refusal`, or else gives monsters that round-trip through JSON and have valid dice."""
    is_likely_stat_line(text)
    groups = []
    with suppress(Refusal):
        groups += parse_monsters(text, HOUSE_RULES, load_built_in_pack("bx"))
    with suppress(Refusal):
        groups += parse_foes(text, HOUSE_RULES, load_built_in_pack("bx")).groups
    for group in groups:
        monster = group.monster
        assert monster.model_validate_json(monster.model_dump_json()) == monster
        for dice in (
            group.get_count_notation(),
            monster.hp,
            *(attack.damage for routine in monster.attacks for attack in routine),
        ):
            parse_notation(dice or "1")


def measure_cpu_seconds(target: Callable[[str], None], text: str) -> float:
    """Return the CPU time in seconds of `target(text)`."""
    start = process_time()
    target(text)
    return process_time() - start


def assert_linear_scaling(target: Callable[[str], None], text: str, rng: random.Random) -> None:
    """Assert that `target` takes at most 24 times as long when a random slice of `text` repeats 8 times as often."""
    start = rng.randrange(len(text))
    fragment = text[start : start + rng.choice((1, 2, 3, 5, 8, 20, 60))]
    if text[start] == "<" and "/>" in text[start:]:  # whole tags, so that XML may stay well formed
        fragment = text[start : text.index("/>", start) + 2]
    previous_text, previous_seconds = "", float("inf")
    for length in SCALING_INPUT_LENGTHS:
        expanded_text = text[:start] + fragment * (length // len(fragment) + 1) + text[start:]
        elapsed_seconds = measure_cpu_seconds(target, expanded_text)
        if elapsed_seconds > max(0.05, 24 * previous_seconds):
            # retry, in case a scheduling pause caused the outlier
            retry_seconds = min(measure_cpu_seconds(target, expanded_text) for _ in range(3))
            assert retry_seconds < max(0.05, 24 * measure_cpu_seconds(target, previous_text)), (
                f"{retry_seconds:.2f} s for {fragment!r} at {start}, {length}"
            )
        previous_text, previous_seconds = expanded_text, elapsed_seconds


def list_seed_inputs(target_name: str) -> list[str]:
    """Return the valid inputs that seed the corpus of the target `target_name`."""
    if target_name == "table":
        return TABLE_SEED_INPUTS
    if target_name == "sheet":
        fixtures = sorted(Path(__file__).parents[1].glob("fixtures/sheets/*"))
        party_csv = "Name,STR,HP,AC,Skills,Weapons,Lore\nHob,9,4/5,7,search 2in6,axe 1d6,5%\nAl,8,3,16,,,"
        return [party_csv, party_csv.replace(",", " | "), *(path.read_text("utf-8") for path in fixtures)]
    if target_name == "monster":
        fixtures = sorted(Path(__file__).parents[1].glob("fixtures/monsters/*"))
        parts = [part for path in fixtures for part in path.read_text("utf-8").split("\n\n\n")]
        return ["6 goblins and an ogre; 2d4 rats, giant, 3 at a time", *parts]
    if target_name == "workbook":
        return [PART_SEPARATOR.join(list(WORKBOOK_PARTS.values())[::-1][:count]) for count in (3, len(WORKBOOK_PARTS))]
    return []


# By name: the target function, its dictionary tokens, and the maximum input length.
FUZZ_TARGETS = {
    "dice": (fuzz_dice, NOTATION_TOKENS + PHRASE_TOKENS, 600),
    "table": (fuzz_table, TABLE_TOKENS, 600),
    "sheet": (fuzz_sheet, SHEET_TOKENS, 3000),
    "workbook": (fuzz_workbook, XML_TOKENS, 3000),
    "monster": (fuzz_monster, MONSTER_TOKENS, 1000),
}


def main() -> None:
    """Run atheris on the target that the first command-line argument names, or on `dice` by default."""
    if atheris is None:
        sys.exit("The fuzzer needs atheris: pip install atheris")
    target_name = sys.argv.pop(1) if sys.argv[1:] and sys.argv[1] in FUZZ_TARGETS else "dice"
    target, tokens, max_length = FUZZ_TARGETS[target_name]

    def fuzz_bytes(data: bytes) -> None:
        text, rng = data.decode(errors="ignore"), random.Random(data)  # so that a saved input fails again
        target(text)
        if target_name != "dice" and text and rng.random() < 0.05:
            assert_linear_scaling(target, text, rng)

    with tempfile.TemporaryDirectory() as temporary_directory:
        dictionary_path = Path(temporary_directory, "words")
        seed_paths = [Path(temporary_directory, str(index)) for index, _ in enumerate(list_seed_inputs(target_name))]
        for path, seed_input in zip(seed_paths, list_seed_inputs(target_name), strict=True):
            path.write_text(seed_input, "utf-8")
        escaped_tokens = ("".join(f"\\x{byte:02x}" for byte in token.encode()) for token in tokens)
        dictionary_path.write_text("".join(f'"{token}"\n' for token in escaped_tokens))
        seed_arguments = [f"-seed_inputs={','.join(map(str, seed_paths))}"] if seed_paths else []
        atheris.Setup(
            [*sys.argv, *seed_arguments, f"-dict={dictionary_path}", f"-max_len={max_length}", "-timeout=5"], fuzz_bytes
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
