"""The dungeon clock. A delve is an immutable value, and each function in `turns` returns a new one."""
