"""Roll treasure types, and divide the result."""
