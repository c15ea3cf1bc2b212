"""Create, change, import and delete sheets, award experience, and undo changes to sheets."""
