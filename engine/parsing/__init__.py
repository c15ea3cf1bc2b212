"""Parse what users type: commands, sheets and stat blocks."""
