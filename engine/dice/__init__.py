"""Dice notation: parse text into expressions, roll them, and calculate their exact odds."""
