"""Every query, with one module for each table or family of tables."""
