"""Test the `tenfoot` command line in a subprocess."""

import json
import os
import subprocess
import sys

import pytest


def run_cli(command_line):
    """Run `tenfoot` in a subprocess with the arguments in `command_line`, and return the completed process."""
    return subprocess.run([sys.executable, "-m", "bot", *command_line.split()], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("options", "chance"),
    [
        ("--score 17 --dc 2", "20/27"),
        ("--score 3 --dc -3", "20/27"),
        ("--score 10 --dc 4", "0"),
        ("--score 16 --rule target20 --level 1", "1/5"),
        ("--score 14 --dc 2 --level 4 --level-fraction 1/2", "1/2"),
    ],
)
def test_check(options, chance):
    result = json.loads(run_cli(f"check {options} --json").stdout)
    assert result["chance"] == chance
    assert result["success"] == (result["margin"] >= 0)


def test_contest():
    result = json.loads(run_cli("contest 10 10 --json").stdout)
    assert (result["chance"], result["draw"]) == ("7861/23328", "3803/11664")


def test_a_check_prints_its_working_without_markup():
    heading, verdict, breakdown = run_cli("check --score 18 --rule break21 --bonus 3").stdout.splitlines()
    assert heading == "✅ Check · score 18 · Break 21"
    assert "against 18" in breakdown  # which even a 1 beats
    assert verdict.startswith("Success by")
    assert verdict.endswith("certain")


@pytest.mark.parametrize(
    ("line", "cause"),
    [("check --score 170", "1 to 25"), ("contest 9 9 --rule laddr", "Did you mean ladder?")],
)
def test_refused_input_exits_with_2(line, cause):
    result = run_cli(line)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_table(tmp_path):
    path = tmp_path / "woods.md"
    path.write_text("# Woods\n1-5 Rain\n6 [[2d6]] elves")
    entries = [{"low": 1, "high": 5, "text": "Rain"}, {"low": 6, "high": 6, "text": "[[2d6]] elves"}]
    assert json.loads(run_cli(f"table {path} --json").stdout) == {"dice": "1d6", "entries": entries}
    assert "1-5: Rain (83%)" in run_cli(f"table {path}").stdout
    assert run_cli(f"table {path} --dice d8").returncode == 2


def test_the_bot_starts_without_the_readers_libraries():
    code = "import asyncio, sys, bot.app; asyncio.run(bot.app.build_client(database=None)); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "bot.cogs.tables" in modules
    assert not {"markdown_it", "openpyxl", "bs4"} & set(modules)


def test_a_roll_loads_no_library():
    code = "import sys; from bot.cli import main; sys.argv[1:] = ['roll', '2d1', '+3']; main(); print(*sys.modules)"
    breakdown, modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert breakdown == "2d1 [1, 1] + 3 = 5"
    assert not {"discord", "sqlalchemy", "pydantic", "PIL"} & set(modules.split())


def test_output_in_a_code_page_without_arrows(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    for line in ("check --score 17", "roll 1d6 # 龍", "--help"):
        result = subprocess.run([sys.executable, "-m", "bot", *line.split()], capture_output=True)
        assert (result.returncode, result.stderr) == (0, b"")
        assert result.stdout.decode("cp1252")


def test_a_closed_pipe_ends_the_output_silently():
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-m", "bot", "monster", "ogre"]
    process = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE, text=True)
    os.close(write_end)
    assert (process.returncode, process.stderr) == (141, "")
