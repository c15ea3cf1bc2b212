"""Parse an exported log of any version. The file is untrusted, so its size and schema are validated first."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from engine.dice.expression import MAX_SIDE_COUNT
from engine.errors import Refusal
from engine.roll_log.export import EXPORT_FORMAT, EXPORT_VERSION
from engine.text.normalization import truncate_text

MAX_EXPORT_BYTES = 100 << 20

NonNegativeInt64 = Annotated[int, Field(ge=0, lt=2**63)]
DiscordIdText = Annotated[str, Field(pattern=r"^[0-9]{1,19}$")]


class LogMismatchError(Exception):
    """The log differs from what its seeds and inputs produce. The message says where."""


class _StrictModel(BaseModel):
    """The base of the export's models, which do not coerce types."""

    model_config = ConfigDict(strict=True)


class ExportedSeed(_StrictModel):
    """A seed in an export file. `secret` is None until it is revealed."""

    number: NonNegativeInt64
    fingerprint: str = Field(pattern=r"^[0-9a-f]{64}$")
    secret: str | None = Field(pattern=r"^([0-9a-f]{2}){1,64}$")
    restored: bool = False


class ExportedRoll(_StrictModel):
    """A roll in an export file. The defaults are for fields that version 1 lacks."""

    number: NonNegativeInt64
    serial: Annotated[NonNegativeInt64, Field(ge=1)] | None = None
    time: str
    channel: DiscordIdText
    show: str
    revealed: bool = False
    seed: NonNegativeInt64 | None
    interaction: DiscordIdText
    deadline: bool = False
    place: int = Field(ge=0, lt=2**32)
    kind: str
    inputs: dict[str, Any]
    # JSON has no tuples.
    dice: list[
        Annotated[tuple[Annotated[int, Field(ge=1, le=MAX_SIDE_COUNT)], list[NonNegativeInt64]], Field(strict=False)]
    ]
    result: dict[str, Any]


class ExportDocument(_StrictModel):
    """One export file. Its `rolls` are validated one at a time, by `iter_rolls`."""

    version: int
    server: DiscordIdText
    part: NonNegativeInt64
    seeds: list[ExportedSeed] = Field(fail_fast=True)
    rolls: list[Any]

    def iter_rolls(self) -> Iterator[ExportedRoll]:
        """Validate and yield each roll. Raise `Refusal` at the first that is malformed."""
        for entry_number, raw_roll in enumerate(self.rolls, 1):
            yield _validate_model(ExportedRoll, raw_roll, f"Entry {entry_number:,} of the rolls")


def parse_export(content: bytes) -> ExportDocument:
    """Parse an export file. Raise `Refusal` if it is too large, malformed or of an unsupported version."""
    if len(content) > MAX_EXPORT_BYTES:
        raise Refusal(t"That file is past the limit of {MAX_EXPORT_BYTES >> 20} MB. Export a shorter span of dates.")
    try:
        document = json.loads(content)
    except ValueError, RecursionError:
        raise Refusal(t"That is not a whole JSON file. Use a file from `/log export`, unchanged.") from None
    if not isinstance(document, dict) or document.get("format") != EXPORT_FORMAT:
        raise Refusal(t"That is not a Tenfoot log. Use a file from `/log export`.")
    if (version := document.get("version")) not in range(1, EXPORT_VERSION + 1):
        raise Refusal(
            t"That log is version {format_untrusted_value(version)}, and this Tenfoot reads up to {EXPORT_VERSION}. "
            t"Upgrade Tenfoot."
        )
    return _validate_model(ExportDocument, document, "The log")


def format_untrusted_value(value: object) -> str:
    """Return `value` as truncated ASCII JSON, so that a file cannot send control sequences to the terminal."""
    return truncate_text(json.dumps(value), 300)


def _validate_model[Model: _StrictModel](model: type[Model], data: object, subject: str) -> Model:
    """Return `data` validated as `model`. On failure, raise `Refusal` naming `subject` and the first invalid field."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        location = ".".join(map(str, error.errors()[0]["loc"]))
        raise Refusal(t"{subject} is malformed{location and t' at `{location}`'}. Export it again.") from None
