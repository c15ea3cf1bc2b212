"""The validated values that play works on: sheets, inventories and groups of foes."""
