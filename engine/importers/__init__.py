"""Build sheets, NPCs and tables from uploaded files and pasted text."""
