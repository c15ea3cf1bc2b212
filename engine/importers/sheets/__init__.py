"""One reader for each format in which characters arrive. `engine.importers.sheets.loader` chooses between them."""
