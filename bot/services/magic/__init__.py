"""Prepare and cast spells and turn undead, in a fight or outside one."""
