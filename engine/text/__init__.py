"""Normalize, tokenize and compare text, with no knowledge of the game."""
