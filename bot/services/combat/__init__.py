"""A channel's fight. Every change to one goes through `apply_fight_action`."""
