"""Per-user rate limits for expensive operations."""

import math
from typing import Literal

from discord.ext import commands

from engine.errors import RateLimitError
from engine.text.normalization import format_count

_SECONDS_BY_PERIOD = {"a minute": 60, "an hour": 3600}


class Cooldown:
    """Limits each user to `max_uses` per `period`. `description` names the operation in the error message."""

    def __init__(self, max_uses: int, description: str, period: Literal["a minute", "an hour"] = "a minute") -> None:
        self._buckets = commands.CooldownMapping[int].from_cooldown(
            max_uses, _SECONDS_BY_PERIOD[period], lambda user: user
        )
        self._limit_message = f"The limit is {max_uses} {description} {period}."

    def consume_quota(self, user: int) -> None:
        """Count one use by `user`. Raise `RateLimitError`, with the time to wait, if that exceeds the limit."""
        if retry_seconds := self._buckets.update_rate_limit(user):
            wait_text = (
                format_count(math.ceil(retry_seconds), "second")
                if retry_seconds <= 60
                else f"{math.ceil(retry_seconds / 60)} minutes"
            )
            raise RateLimitError(t"{self._limit_message} Try again in {wait_text}.")
