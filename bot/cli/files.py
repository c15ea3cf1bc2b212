"""Read the files that are passed to subcommands."""

from pathlib import Path

from engine.documents.uploads import MAX_UPLOAD_BYTES
from engine.errors import Refusal


def read_input_file(path: Path, max_bytes: int = MAX_UPLOAD_BYTES) -> bytes:
    """Return up to `max_bytes + 1` bytes of `path`, enough for its parser to reject an oversized file.

    Raise `Refusal` if the file cannot be read.
    """
    try:
        with path.open("rb") as stream:
            return stream.read(max_bytes + 1)
    except OSError as error:
        raise Refusal(t"I can't open {path}: {error.strerror}.") from None
