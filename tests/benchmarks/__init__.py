"""Benchmarks. Each module runs with `python -m` and prints a table."""
