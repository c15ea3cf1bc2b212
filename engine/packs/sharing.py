"""Memoized validation: a TOML table or list that is inherited, by `extends` or `like`, is validated and stored once."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

T = TypeVar("T")


class ValidationMemo:
    """The validation context of one pack. It starts with the results of `parent`, which it does not modify.

    Entries are keyed by `id(source)`, and keep a reference to `source` so that the id cannot be reused.
    """

    def __init__(self, parent: ValidationMemo | None = None) -> None:
        self._results: dict[int, tuple[object, Any]] = dict(parent._results) if parent else {}
        self._expansions: dict[int, tuple[object, Any]] = dict(parent._expansions) if parent else {}

    def validate_once(self, source: object, validate: Callable[[Any], Any]) -> Any:
        """Return `validate(source)`, or the earlier result for the same object."""
        if id(source) not in self._results:
            self._results[id(source)] = source, validate(source)
        return self._results[id(source)][1]

    def intern_expansion(self, source: object, expansion: T) -> T:
        """Return the earlier expansion of `source` if it equals `expansion`, so that `validate_once` recognizes it."""
        _, earlier = self._expansions.setdefault(id(source), (source, expansion))
        return earlier if earlier == expansion else expansion


def _validate_shared(value: object, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
    """Return `validate(value)`, memoized by identity if `value` is a table or list and the context is a memo."""
    if isinstance(info.context, ValidationMemo) and isinstance(value, dict | list):
        return info.context.validate_once(value, validate)
    return validate(value)


Shared = Annotated[T, WrapValidator(_validate_shared)]
"""A value that may be the same object in several packs or classes, and so must never be modified."""
