"""What several cogs share: options, autocomplete and access policies."""
