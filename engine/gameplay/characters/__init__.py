"""Rules that combine a sheet with a pack: class features, gear, spells and experience."""
