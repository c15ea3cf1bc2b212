"""One cog for each family of commands. A cog connects the services to `bot.ui`, and imports no other cog."""
