"""Render a fight: its card, its events and the private replies to the GM."""
