"""Run benchmarks: `python -m tests.benchmarks [NAME ...]`. Each result is a ratio of two measurements from this run."""

import sys
from importlib import import_module

BENCHMARK_NAMES = ("dice", "fights", "limits", "load", "shares", "packs", "commands")

if __name__ == "__main__":
    results = [import_module(f"tests.benchmarks.{name}").main() for name in sys.argv[1:] or BENCHMARK_NAMES]
    sys.exit(not all(results))
