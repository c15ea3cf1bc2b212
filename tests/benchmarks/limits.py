"""Benchmark the cost of input that exceeds each limit, and how the parsers' cost scales with input size.

Usage: `python -m tests.benchmarks.limits`. Times are CPU time, the minimum of several rounds, in a process limited to
512 MB.
"""

import gc
import io
import json
import multiprocessing
import struct
import sys
import tracemalloc
import zipfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from time import process_time
from xml.sax.saxutils import escape

import engine
from engine.dice.parser import parse_notation
from engine.errors import Refusal
from engine.importers.sheets.loader import parse_sheet_file
from engine.importers.tables.loader import parse_table_file
from engine.parsing.commands.check_words import read_phrase
from engine.parsing.sheet_text.statline import read_stats
from engine.parsing.sheet_text.writer import to_csv, to_json, to_text, validate_sheet_size
from engine.roll_log.verification import verify_export
from engine.rules.house_rules import HouseRules

HOUSE_RULES = HouseRules()
MAX_MEMORY_BYTES = 512 << 20
COMBINING_ACCENTS = "\u0301" * 25_000 + "\u0316" * 25_000  # in the order that takes longest to sort
SHARED_STRING_CELL = '<c t="s"><v>0</v></c>'  # a cell that refers to the workbook's first shared string

_SCHEMAS_URL = "http://schemas.openxmlformats.org"
_MAIN_NAMESPACE = f'xmlns="{_SCHEMAS_URL}/spreadsheetml/2006/main"'
_RELATIONSHIPS_URL = f"{_SCHEMAS_URL}/officeDocument/2006/relationships"
_CONTENT_TYPE_PREFIX = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def build_workbook_parts(rows: str, strings: str = "", styles: str = "", tab_count: int = 1) -> dict[str, str]:
    """Return the parts of a minimal workbook, by path, around the given XML. Every tab has the same `rows`."""
    sheets = "".join(f'<sheet name="T{tab}" sheetId="{tab + 1}" r:id="worksheet"/>' for tab in range(tab_count))
    relationships = "".join(
        f'<Relationship Id="{part_name}" Type="{_RELATIONSHIPS_URL}/{part_name}" Target="{part_name}.xml"/>'
        for part_name in ("worksheet", "sharedStrings", "styles")
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS_URL}/package/2006/content-types">'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_CONTENT_TYPE_PREFIX}.sheet.main+xml"/>'
        f'<Override PartName="/xl/sharedStrings.xml" ContentType="{_CONTENT_TYPE_PREFIX}.sharedStrings+xml"/></Types>',
        "xl/workbook.xml": f"<workbook {_MAIN_NAMESPACE} "
        f'xmlns:r="{_RELATIONSHIPS_URL}"><sheets>{sheets}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": "<Relationships "
        f'xmlns="{_SCHEMAS_URL}/package/2006/relationships">{relationships}'
        "</Relationships>",
        "xl/worksheet.xml": f"<worksheet {_MAIN_NAMESPACE}><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst {_MAIN_NAMESPACE}>{strings}</sst>",
        "xl/styles.xml": f"<styleSheet {_MAIN_NAMESPACE}>{styles}</styleSheet>",
    }


def build_zip(parts: dict[str, str] | dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    """Return a zip archive of `parts`, compressed with `method`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_xlsx(rows: str, strings: str = "", styles: str = "", tab_count: int = 1) -> bytes:
    """Return a minimal xlsx file around the XML in `rows`, `strings` and `styles`."""
    return build_zip(build_workbook_parts(rows, strings, styles, tab_count))


def build_row_xml(cells: Iterable[str]) -> str:
    """Return the XML of a worksheet row with `cells` as inline strings."""
    return "<row>" + "".join(f'<c t="inlineStr"><is><t>{escape(cell)}</t></is></c>' for cell in cells) + "</row>"


def build_shared_string_workbook(text: str) -> bytes:
    """Return a workbook of 200 rows of 250 cells, nearly all of which refer to the shared string `text`."""
    rows = (
        build_row_xml(["Name", "STR", *["x"] * 248])
        + f"<row><c><v>1</v></c><c><v>9</v></c>{SHARED_STRING_CELL * 248}</row>" * 200
    )
    return build_xlsx(rows, f"<si><t>{text}</t></si>")


def build_zip_bomb_workbook() -> bytes:
    """Return a workbook whose central directory declares 100 bytes for a part of 600 MB."""
    parts, buffer = build_workbook_parts(""), io.BytesIO()
    del parts["[Content_Types].xml"]
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
        with archive.open("[Content_Types].xml", "w") as member:
            for _ in range(600):
                member.write(bytes(1_000_000))
    data = bytearray(buffer.getvalue())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 100)
    return bytes(data)


def build_party_csv(headings: Iterable[str], cells: Iterable[str], character_count: int = 200) -> bytes:
    """Return a CSV file of `character_count` rows, each with a name, a STR score, and `cells` under `headings`."""
    line = ",".join(f'"{cell}"' if "," in cell or "\n" in cell else cell for cell in cells)
    return (
        f"Name,STR,{','.join(headings)}\n" + "".join(f"Hero{index},9,{line}\n" for index in range(character_count))
    ).encode()


def build_costliest_uploads() -> dict[str, tuple[str, bytes]]:
    """Return the worst-case uploads by description, as `("sheet" or "table", file of at most 4 MB)`.

    Some of them parse, and some raise `Refusal`.
    """
    header = build_row_xml(["Name", "STR"])
    formula = f'<row><c r="A2"><f t="shared" si="0">{"A1+" * 2500}1</f></c></row>'
    formula_references = "".join(f'<row><c r="A{index}"><f t="shared" si="0"/></c></row>' for index in range(3, 2000))
    bracket_format = f'<numFmts><numFmt numFmtId="200" formatCode="{"[" * 100_000}"/></numFmts>'
    actor = {"name": "A", "type": "monster", "system": {"thac0": {}}}
    weapons = [{"type": "weapon", "name": "a", "system": {"damage": f"{'d6+' * 160}{index}"}} for index in range(7000)]
    short_weapons = [
        {"type": "weapon", "name": "a", "data": {"damage": f"d{index % 997 + 2}"}} for index in range(50_000)
    ]
    generated_sheet = {"attributes": [], "saves": {}, "skills": [["a," * 300, 1]] * 30}
    unique_word_rows = ([f"q{index}z{column_index:x}" for column_index in range(250)] for index in range(1800))
    ligatures = f"<si><t>{'ﷺ' * 19_000}</t></si>"
    sheets = {
        "xlsx: one long string in 50,000 cells": build_shared_string_workbook("a " * 16_380),
        "xlsx: one string of ligatures in 50,000 cells": build_shared_string_workbook("ﷺ" * 60),
        "xlsx: a part that understates its size": build_zip_bomb_workbook(),
        "xlsx: 2,000 tabs of one part": build_xlsx("<row/>" * 100_000, tab_count=2000),
        "xlsx: one long formula in 2,000 cells": build_xlsx(header + formula + formula_references),
        "xlsx: 590,000 styles": build_xlsx(header, styles=f"<cellXfs>{'<xf/>' * 590_000}</cellXfs>"),
        "xlsx: 590,000 strings": build_xlsx(header, "<si/>" * 590_000),
        "xlsx: a long number format": build_xlsx(
            header, styles=f'{bracket_format}<cellXfs><xf numFmtId="200"/></cellXfs>'
        ),
        "xlsx: 40,000 parts": build_zip(dict.fromkeys(map(str, range(40_000)), "") | build_workbook_parts(header)),
        "CSV: 1.6 MB of one-letter skills and weapons": build_party_csv(["Skills", "Weapons"], ["a;" * 1995] * 2),
        "CSV: 4 MB of words under Skills": build_party_csv(["Skills"] * 5, ["a b " * 990] * 5),
        "CSV: as many skills as are read": build_party_csv(["Skills"], [("a b c d e f g " * 2 + "h 1;") * 120]),
        "CSV: as many weapons as are read": build_party_csv(
            ["Weapons"], [";".join(f"a d{index}{'+d6' * 8}" for index in range(125))]
        ),
        "CSV: 4 MB of blank lines under Skills": build_party_csv(["Skills"] * 5, ["a" + "\n" * 3900 + "a"] * 5),
        "CSV: 50,000 percentages": build_party_csv([f"Lore{index}" for index in range(248)], ["5%"] * 248),
        "CSV: 50,000 scores": build_party_csv(["DEX"] * 248, ["9"] * 248),
        "CSV: long headings": build_party_csv(["a  " * 130] * 248, ["x"] * 248),
        "CSV: long headings over percentages": build_party_csv(["a;" * 190] * 248, ["5%"] * 248),
        "CSV: 4 MB of ligatures": build_party_csv(["x"] * 2, ["ﷺ" * 3300] * 2),
        "CSV: 4 million blank rows": b"Name,STR\nA,9" + b"\n" * 3_999_000,
        "CSV: 2,000 rows of 250 cells": build_party_csv(["x"] * 248, ["a"] * 248, 1999),
        "CSV: 450,000 different words": build_party_csv(["x"] * 248, ["a"], 0)
        + "\n".join(map(",".join, unique_word_rows)).encode(),
        "xlsx: ligatures under AC": build_xlsx(
            build_row_xml(["Name", "AC"]) + f"<row><c><v>1</v></c>{SHARED_STRING_CELL}</row>" * 200, ligatures
        ),
        "CSV: ligatures under Skills": build_party_csv(["Skills"] * 2, ["ﷺ" * 3300] * 2),
        "JSON: a million items": json.dumps(actor | {"items": [{}] * 990_000}).encode(),
        "JSON: as many items as are read": json.dumps([actor | {"items": [0] * 1000}] * 200).encode(),
        "JSON: 7,000 long weapons": json.dumps([actor | {"items": weapons[index::7]} for index in range(7)]).encode(),
        "JSON: 50,000 short weapons": json.dumps(
            [actor | {"items": short_weapons[index::200]} for index in range(200)]
        ).encode(),
        "JSON: two million lists": b"[" + (b"[" * 20 + b"]" * 20 + b",") * 97_000 + b"0]",
        "JSON: 4 MB of skills": json.dumps([generated_sheet] * 200).encode(),
        "JSON: 240,000 bad scores": json.dumps({"name": "A", "scores": dict.fromkeys(range(240_000), 0)}).encode(),
        "JSON: a number of ligatures": json.dumps(
            generated_sheet | {"hp": "ﷺ" * 1_300_000}, ensure_ascii=False
        ).encode(),
        "text: 25,000 one-letter lines": b"hp 1\n" + b"a\n" * 24_990,
        "text: stacked accents": f"Name,STR\na{COMBINING_ACCENTS},9".encode(),
    }
    inline_roll_lines = (
        f"{index + 1} " + "".join(f"[[100d{index * 10 + column_index + 100}]]" for column_index in range(10))
        for index in range(1000)
    )
    tables = {
        "table: 100 KB of stacked accents": f"a{COMBINING_ACCENTS}\nb",
        "table: a line of ligatures": "ﷺ" * 999_000 + "\nb",
        "table: 2,000 lines of ligatures": ("ﷺ" * 490 + ":\n") * 2000,
        "table: 2,000 lines of long dice": "".join(f"{index} + {'d6+' * 160}1\n" for index in range(2000)),
        "table: a million cells": ("1," + "a," * 245 + "\n") * 2000,
        "table: a million lines": "a\r" * 499_000,
        "table: 1,000 entries of brackets": ("[" * 500 + "\n") * 1000,
        "table: 10,000 different rolls": "\n".join(inline_roll_lines),
    }
    uploads = {description: ("sheet", data) for description, data in sheets.items()}
    return uploads | {description: ("table", text.encode()) for description, text in tables.items()}


def parse_sheet_upload(data: bytes) -> object:
    """Parse `data` as an uploaded file of sheets."""
    return parse_sheet_file(data, HOUSE_RULES)


def parse_table_upload(data: bytes, dice: str | None = None) -> object:
    """Parse `data` as an uploaded table."""
    return parse_table_file("Test", data, dice)


def parse_typed_sheet(text: str) -> object:
    """Parse the stat line `text` into a sheet, and validate the sheet's size."""
    return validate_sheet_size(read_stats(text, HOUSE_RULES).new_sheet("Test"))


UPLOAD_PARSERS = {"sheet": parse_sheet_upload, "table": parse_table_upload}


def make_unique_word(number: int) -> str:
    """Return a nonsense word of letters only that is unique to `number`."""
    return "Zz" + "".join("bcfgjkmqvx"[int(digit)] for digit in str(number))


def iter_over_limit_cases() -> Iterator[tuple[str, Callable, object]]:
    """Yield `(expected error substring, parser, input)` for an input just over each limit.

    The limits on characters and tables per server or player are omitted: the bot enforces those, not a parser.
    """
    yield "500 characters", engine.roll, "1d6 #" + "a" * 496
    yield "10,000 dice", engine.roll, "10001d6"
    yield "10,000 dice", engine.roll, "9000d6!"
    yield "1,000,000 sides", engine.roll, "1d1000001"
    yield "50 rolls", engine.roll, "51x1d6"
    yield "32 levels", engine.roll, "(" * 33 + "1d6" + ")" * 33
    yield "32 levels", engine.roll, "-" * 33 + "1d6"
    yield "for a number", engine.roll, str(10**12 + 1)
    yield "for a total", engine.roll, "1d1000000*1000001"
    yield "Exact odds", engine.distribution, "1000d6kh500"
    yield "Exact odds", engine.distribution, "1d1000000*1d1000000"
    yield "300 characters", read_phrase, "str #" + "a" * 296
    yield "100 MB", verify_export, bytes((100 << 20) + 1)

    long_skills = [
        {"name": make_unique_word(index) + "🎲" * 36, "kind": "percentage", "value": 100} for index in range(30)
    ]
    yield "200 characters", parse_sheet_upload, build_party_csv(["HP"], ["5"], 201)
    yield "200 characters", parse_sheet_upload, b"Name: A\nSTR 9\n" * 201
    yield "200 characters", parse_sheet_upload, json.dumps([{"name": "A"}] * 201).encode()
    yield (
        "4,000 characters",
        parse_sheet_upload,
        json.dumps({"name": "A", "skills": long_skills, "notes": "🎲" * 1000}).encode(),
    )
    yield "30 skills", parse_typed_sheet, ", ".join(f"{make_unique_word(index)} 50%" for index in range(31))
    yield "10 weapons", parse_typed_sheet, ", ".join(f"{make_unique_word(index)} 1d6" for index in range(11))
    yield "1,000 characters", parse_typed_sheet, "notes: " + "a" * 1001
    yield "40 characters", parse_typed_sheet, "name " + "a" * 41
    yield "8,000 characters", parse_typed_sheet, "a" * 8001
    yield "150 stats", parse_typed_sheet, "hp 1, " * 151
    yield "150 stats", parse_sheet_upload, build_party_csv(["Skills"], ["a;" * 151])
    yield "4 MB", parse_sheet_upload, b"a" * 4_000_001
    yield "50,000 characters", parse_sheet_upload, b"hp 1\n" * 10_000 + b"a"
    yield "4,000 characters", parse_sheet_upload, b"hp 1\n" + b"a" * 4001
    yield "4,000 characters", parse_sheet_upload, build_party_csv(["x"], ["a" * 4001], 1)
    yield "8,000 characters", parse_sheet_upload, build_party_csv(["Skills"] * 3, ["a" * 2667] * 3, 1)
    yield "2,000 rows", parse_sheet_upload, build_party_csv(["HP"], ["5"], 2000)
    yield "2,000 rows", parse_sheet_upload, build_xlsx(build_row_xml(["a"]) * 2001)
    yield "250 columns", parse_sheet_upload, build_party_csv(["x"] * 248, ["a"] * 249)
    yield "250 columns", parse_sheet_upload, build_party_csv(["x"] * 249, ["a"] * 249, 1)
    yield "250 columns", parse_sheet_upload, build_xlsx(build_row_xml(["a"] * 251))
    yield "20 tabs", parse_sheet_upload, build_xlsx(build_row_xml(["a"]), tab_count=21)
    yield (
        "60,000 cells",
        parse_sheet_upload,
        build_xlsx(f"<row>{'<c><v>1</v></c>' * 200}</row>" * 300 + build_row_xml(["a"])),
    )
    yield "3 MB", parse_sheet_upload, build_xlsx(" " * 3_000_000)
    yield "4 MB of text", parse_sheet_upload, build_shared_string_workbook("a" * 66)
    yield "32 levels", parse_sheet_upload, b"[" * 34 + b"]" * 34
    yield "250,000 lists", parse_sheet_upload, b"[" + b"[]," * 250_000 + b"0]"
    weapon_items = [{"type": "weapon", "data": {"damage": "1d6"}}] * 334
    yield (
        "1,000 characters",
        parse_sheet_upload,
        json.dumps({"type": "monster", "data": {"thac0": 1}, "items": weapon_items}).encode(),
    )
    yield (
        "1,000 items",
        parse_sheet_upload,
        json.dumps({"type": "monster", "data": {"thac0": 1}, "items": [0] * 1001}).encode(),
    )

    yield "4 MB", parse_table_upload, b"a" * 4_000_001
    yield "1,000 entries", parse_table_upload, b"goblins\n" * 1001
    yield "500", parse_table_upload, b"a\n" + b"b" * 501
    yield "4,000 characters", parse_table_upload, b"a" * 4001 + b"\n1 a\n2 b"
    yield "30,000 cells", parse_table_upload, b"|1" * 50 + b"|\n" + b"|-" * 50 + b"|\n" + (b"|1" * 50 + b"|\n") * 650
    yield "30 columns", parse_table_upload, b"\n".join(first + b",a" * 31 for first in (b"d2", b"1", b"2"))
    yield "100,000 marks", parse_table_upload, (b"*a" * 200 + b"\n") * 501
    yield "100,000 lists", parse_table_upload, b"[" + b"{}," * 100_000 + b"{}]"
    yield "limit is 10", parse_table_upload, b"a\n" + b"[[1d6]]" * 11
    yield "100 dice", parse_table_upload, b"a\n[[101d6]]"
    yield "10,000 results", parse_table_upload, b"1-5000 a\n5001-10001 b"


def build_stat_line(number: int, skill_count: int = 3) -> str:
    """Return the stat line of a character with a name unique to `number`, and `skill_count` skills."""
    skills_text = ", ".join(f"{make_unique_word(index)} {index + 10}%" for index in range(skill_count))
    return (
        f"name {make_unique_word(number)}, Thief 3, str 9 int 10 wis 11 dex 12 con 13 cha 14, hp 7, ac 5, sword 1d8, "
        f"{skills_text}"
    )


def build_sheets(count: int) -> list:
    """Return `count` sheets with distinct names."""
    return [parse_typed_sheet(build_stat_line(number)) for number in range(count)]


def build_table_file(line_template: str, count: int) -> bytes:
    """Return a table file of `count` entries. `line_template` takes an entry's number and text."""
    return "".join(
        line_template.format(index + 1, f"[[2d6]] goblins of {make_unique_word(index)}") for index in range(count)
    ).encode()


def build_party_workbook(count: int) -> bytes:
    """Return an xlsx file of `count` characters."""
    return build_xlsx(
        "".join(build_row_xml(line.split(",")) for line in to_csv(build_sheets(count)).decode("utf-8-sig").splitlines())
    )


# By description: the parser, a function that builds an input of a given size, and a typical size.
SCALING_CASES: dict[str, tuple[Callable, Callable[[int], object], int]] = {
    "a table as lines": (parse_table_upload, partial(build_table_file, "{}. {}\n"), 100),
    "a table as CSV": (parse_table_upload, partial(build_table_file, "{},{}\n"), 100),
    "a table as Markdown": (parse_table_upload, partial(build_table_file, "| {} | {} |\n"), 100),
    "a party as CSV": (parse_sheet_upload, lambda count: to_csv(build_sheets(count)), 20),
    "a party as xlsx": (parse_sheet_upload, build_party_workbook, 20),
    "a party as JSON": (parse_sheet_upload, lambda count: to_json(build_sheets(count)), 20),
    "printed sheets": (parse_sheet_upload, lambda count: "\n\n".join(map(to_text, build_sheets(count))).encode(), 20),
    "typed stats": (
        parse_typed_sheet,
        lambda count: ", ".join(f"{make_unique_word(n)} {n + 10}%" for n in range(count)),
        3,
    ),
}


def measure_cpu_seconds(parser: Callable, parser_input: object, round_count: int = 3) -> float:
    """Return the minimum CPU time in seconds of `parser(parser_input)` over `round_count` calls, ignoring `Refusal`."""
    durations = []
    for _ in range(round_count):
        parse_notation.cache_clear()
        gc.collect()
        start = process_time()
        with suppress(Refusal):
            parser(parser_input)
        durations.append(process_time() - start)
    return min(durations)


def measure_peak_bytes(parser: Callable, parser_input: object) -> int:
    """Return the peak memory in bytes that `parser(parser_input)` allocates."""
    gc.collect()
    tracemalloc.start()
    parser(parser_input)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def get_error_message(parser: Callable, parser_input: object) -> str:
    """Return the message of the `Refusal` that `parser(parser_input)` raises, or "allowed" if it raises none."""
    try:
        parser(parser_input)
    except Refusal as refusal:
        return str(refusal)
    return "allowed"


def run_benchmarks() -> bool:
    """Limit this process's memory, run the benchmarks, and return whether every limit is met."""
    import resource  # which Windows lacks

    # imports the whole bot, which the tests that reuse these inputs do not need
    from tests.benchmarks.world import check_limit

    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    print("Input just past each limit")
    results, durations = [], []
    for expected, parser, parser_input in iter_over_limit_cases():
        if expected not in (error_message := get_error_message(parser, parser_input)):
            print(f"  MISSES: expected a refusal that says '{expected}', and got: {error_message}")
            results.append(False)
        durations.append((measure_cpu_seconds(parser, parser_input), expected))
    max_seconds, expected = max(durations)
    results.append(check_limit(f"the slowest of {len(durations)} refusals ({expected})", max_seconds, 0.2, " s"))
    print("Ten times the usual size")
    for description, (parser, build_input, typical_size) in SCALING_CASES.items():
        small_input, large_input = build_input(typical_size), build_input(10 * typical_size)
        rounds = [
            (measure_cpu_seconds(parser, small_input, 1), measure_cpu_seconds(parser, large_input, 1)) for _ in range(7)
        ]
        min_small_seconds, min_large_seconds = map(min, zip(*rounds, strict=True))
        results.append(check_limit(f"{description}, time", min_large_seconds / min_small_seconds, 13, "x"))
        results.append(
            check_limit(
                f"{description}, memory",
                measure_peak_bytes(parser, large_input) / measure_peak_bytes(parser, small_input),
                13,
                "x",
            )
        )
    sys.stdout.flush()
    return all(results)


def main() -> bool:
    """Return whether every limit is met.

    The memory limit is set in a child process, so other benchmarks do not inherit it.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        return executor.submit(run_benchmarks).result()


if __name__ == "__main__":
    sys.exit(not main())
