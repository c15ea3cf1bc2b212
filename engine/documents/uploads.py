"""Validate the size and type of uploaded files, and decode them to text."""

import logging
from typing import Any

from engine.errors import Refusal
from engine.messages import MessageSource
from engine.text.normalization import quote_input

MAX_UPLOAD_BYTES = 4_000_000
_ZIP_SIGNATURE, _LEGACY_OFFICE_SIGNATURE, _PDF_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-"
# a bad file is reported to the user, so it need not be in the host's log
logging.getLogger("bs4").setLevel(logging.ERROR)


def validate_upload_size(byte_count: int) -> None:
    """Raise `Refusal` if `byte_count` exceeds `MAX_UPLOAD_BYTES`."""
    if byte_count > MAX_UPLOAD_BYTES:
        raise Refusal(
            t"That file has {byte_count:,} bytes, past the limit of {MAX_UPLOAD_BYTES // 10**6} MB. Send a smaller one."
        )


def validate_upload(data: bytes, pdf_advice: MessageSource) -> None:
    """Raise `Refusal` if `data` is too large, a legacy or encrypted Office file, or a PDF.

    `pdf_advice` is appended to the error message for a PDF.
    """
    validate_upload_size(len(data))
    if data.startswith(_LEGACY_OFFICE_SIGNATURE):
        raise Refusal(t"That is an old or password-protected Office file. Save it as .xlsx or CSV, with no password.")
    if data.startswith(_PDF_SIGNATURE):
        raise Refusal(t"I can't read a PDF. {pdf_advice}")


def is_workbook(data: bytes) -> bool:
    """Return whether `data` starts with the ZIP signature, as an .xlsx workbook does."""
    return data.startswith(_ZIP_SIGNATURE)


def decode_upload(data: bytes) -> str:
    """Detect the encoding of `data` and return its text. Raise `Refusal` if it is too large, empty or binary."""
    # imported lazily: it takes megabytes of memory and is rarely needed
    from bs4 import UnicodeDammit

    validate_upload_size(len(data))
    if not data:
        raise Refusal(t"That file is empty.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup
    if text is None or decoded.contains_replacement_characters or "\0" in text:
        raise Refusal(t"That file is not text that I can read. Save it as UTF-8 text or CSV, and send it again.")
    return text


def build_json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a dict from `pairs`, as an `object_pairs_hook`. Raise `Refusal` if a key has two different values.

    By default, `json` would silently keep the last value.
    """
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) is not value and fields[key] != value:
            raise Refusal(t"That JSON gives {quote_input(key)} twice, with different values. Keep the right one.")
    return fields
