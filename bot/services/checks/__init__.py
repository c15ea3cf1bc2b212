"""Checks, contests and group checks."""
