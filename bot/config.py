"""The host's configuration, from environment variables or a `.env` file."""

import json
import os
from pathlib import Path
from typing import Annotated, Literal, Self

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import BaseModel, BeforeValidator, Field, SecretStr, ValidationError, model_validator

from engine.errors import Refusal

_ENV_FILE = Path(".env")


def _split_shard_ids(value: object) -> object:
    """Split a string such as `[0, 1]` or `0 1` into ids. Return any other `value` unchanged."""
    return value.strip("[]").replace(",", " ").split() if isinstance(value, str) else value


class Config(BaseModel):
    """The host's settings. Each field is read from the environment variable of the same name in upper case."""

    discord_token: SecretStr | None = None
    database_url: str = Field(
        default_factory=lambda: f"sqlite:///{user_data_path('tenfoot') / 'tenfoot.db'}", repr=False
    )
    shard_count: Annotated[int, Field(ge=1)] | None = None
    shard_ids: Annotated[list[int] | None, BeforeValidator(_split_shard_ids)] = None
    dev_guild_id: int | None = None
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"
    health_file: Path | None = None

    @model_validator(mode="after")
    def _validate_shard_ids(self) -> Self:
        """Raise `ValueError` unless every id in `shard_ids` is from 0 to `shard_count - 1`."""
        if not all(0 <= shard_id < (self.shard_count or 0) for shard_id in self.shard_ids or ()):
            raise ValueError("SHARD_IDS needs SHARD_COUNT, and each id runs from 0 to one less than it")
        return self


def load_config() -> Config:
    """Return the settings in `.env`, overridden by the environment. Empty values are ignored.

    Raise `Refusal` if `.env` is unreadable or a value is invalid.
    """
    try:
        file_bytes = _ENV_FILE.read_bytes() if _ENV_FILE.is_file() else b""
        file_values = dotenv_values(_ENV_FILE, encoding=json.detect_encoding(file_bytes))  # PowerShell writes UTF-16
        variables = [*file_values.items(), *os.environ.items()]
        return Config.model_validate({name.lower(): value for name, value in variables if value})
    except OSError, UnicodeError:
        raise Refusal(t"Cannot read .env. Save it as UTF-8, readable by this user.") from None
    except ValidationError as error:
        first_error = error.errors()[0]
        name = str(first_error["loc"][0]).upper() if first_error["loc"] else "A setting"
        raise Refusal(t"{name} is wrong in the environment or in .env. {first_error['msg']}.") from None
