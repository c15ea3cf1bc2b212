"""Game packs: a game's rules as data, with their schema, their loader and the built-in B/X pack in bx/."""
