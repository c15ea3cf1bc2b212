"""The models that define every key of a pack."""
