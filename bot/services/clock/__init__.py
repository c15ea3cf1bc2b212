"""The passing of time in a channel: its effect on delves and on timed effects."""
