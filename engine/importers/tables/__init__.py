"""One parser for each format in which a table arrives. `loader` chooses between them."""
