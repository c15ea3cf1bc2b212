"""Parse monsters: `foes` parses the text of `/fight`, and `parser` parses published stat blocks."""
