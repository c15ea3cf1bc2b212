"""Delves, wandering monsters and treasure."""
