"""The Discord bot and the command-line interface, both built on `engine`."""
