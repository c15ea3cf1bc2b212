"""The base model of sheets, their skills, weapons and items, and random tables."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from engine.errors import Refusal
from engine.text.normalization import format_value_clause


class ValidatedModel(BaseModel):
    """A frozen model that reports validation failures as `Refusal`."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True)

    @classmethod
    def from_input(cls, fields: Mapping[str, Any]) -> Self:
        """Build an instance from user-supplied `fields`, validating both types and rules."""
        return cls.from_fields(fields).validate_rules()

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """Build an instance, validating only the annotations. Raise the first failure as a `Refusal`."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first_error = error.errors()[0]
            if isinstance(cause := first_error.get("ctx", {}).get("error"), Refusal):
                raise cause from None
            field_path = " ".join(str(part) for part in first_error["loc"]).replace("_", " ") or cls.__name__
            value_text = format_value_clause(first_error["input"])
            raise Refusal(
                t"{field_path.capitalize()}{value_text}. {first_error['msg'].replace('Input', 'It')}."
            ) from None

    def validate_rules(self) -> Self:
        """Return a normalized instance, or raise `Refusal`, by the current rules. Stored data is exempt."""
        return self
