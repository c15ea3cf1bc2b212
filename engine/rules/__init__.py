"""Checks, contests, group checks and attacks, which all use one margin function."""
