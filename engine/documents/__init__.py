"""Turn an upload into text, lines and grids."""
