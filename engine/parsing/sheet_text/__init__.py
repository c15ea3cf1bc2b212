"""Parse a sheet, or changes to one, from text, and write a sheet back as text."""
