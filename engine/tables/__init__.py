"""Random tables: the built-in ones and a server's own."""
