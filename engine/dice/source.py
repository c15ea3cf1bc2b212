"""Sources of die faces. Every function that rolls takes one as a parameter."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from hashlib import shake_256
from itertools import islice
from typing import Protocol

DrawnDice = list[tuple[int, list[int]]]
"""Dice in the order drawn, as one (sides, faces) pair for each draw."""

RollCallback = Callable[[str, str], Sequence[int]]
"""A function that takes dice notation and a label, and returns the total of each roll."""


class DiceSource(Protocol):
    """The interface of an object that supplies die faces."""

    def draw(self, count: int, sides: int) -> Sequence[int]:
        """Return `count` faces, each from 1 to `sides`."""


@cache  # without it, a roll takes three times as long
def _build_translation_table(sides: int) -> tuple[bytes, bytes]:
    """Return the arguments of `bytes.translate`: the face for each byte, and the bytes to reject as biased."""
    return bytes(byte % sides + 1 for byte in range(256)), bytes(range(256 - 256 % sides, 256))


class ByteDice:
    """A source of fair dice from random bytes, by the rejection sampling that docs/fairness.md specifies."""

    __slots__ = ("_read",)

    def __init__(self, read_bytes: Callable[[int], bytes]) -> None:
        self._read = read_bytes

    def draw(self, count: int, sides: int) -> Sequence[int]:
        """Return `count` uniformly distributed faces, each from 1 to `sides`."""
        if sides > 255:
            return self._draw_multibyte_faces(count, sides)
        # A face fits in a byte, so one `translate` call maps and rejects a whole batch.
        table, rejected_bytes = _build_translation_table(sides)
        faces = self._read(count).translate(table, rejected_bytes)
        while len(faces) < count:
            faces += self._read(count - len(faces)).translate(table, rejected_bytes)
        return faces

    def _draw_multibyte_faces(self, count: int, sides: int) -> list[int]:
        """Return `count` uniform faces for more than 255 `sides`, by rejection sampling of big-endian integers."""
        byte_width = ((sides - 1).bit_length() + 7) // 8
        rejection_threshold = 256**byte_width // sides * sides
        faces: list[int] = []
        while len(faces) < count:
            data = self._read((count - len(faces)) * byte_width)
            numbers = [int.from_bytes(data[offset : offset + byte_width]) for offset in range(0, len(data), byte_width)]
            faces += [number % sides + 1 for number in numbers if number < rejection_threshold]
        return faces


SYSTEM_DICE = ByteDice(os.urandom)


def create_seeded_dice(seed: bytes, interaction_id: int, roll_index: int, is_deadline: bool = False) -> DiceSource:
    """Create the dice source for one roll. Equal arguments always give equal faces, so a log can be replayed."""
    shake = shake_256(
        seed + interaction_id.to_bytes(8) + roll_index.to_bytes(4) + (b"deadline" if is_deadline else b"")
    )
    stream, offset = b"", 0

    def read_bytes(count: int) -> bytes:
        nonlocal stream, offset
        offset += count
        if offset > len(stream):
            stream = shake.digest(2 * offset + 32)
        return stream[offset - count : offset]

    return ByteDice(read_bytes)


class BufferedDice:
    """A source that prefetches single dice a thousand at a time. For simulations, which log no draw order."""

    __slots__ = ("_buffers", "_source")

    def __init__(self, source: DiceSource) -> None:
        self._source = source
        self._buffers: dict[int, list[int]] = {}  # by sides

    def draw(self, count: int, sides: int) -> Sequence[int]:
        """Return `count` faces: from the buffer for one die, or directly from the wrapped source for several."""
        if count > 1:
            return self._source.draw(count, sides)
        buffer = self._buffers.get(sides)
        if not buffer:
            buffer = self._buffers[sides] = list(self._source.draw(1000, sides))
        return (buffer.pop(),)


class ScriptedDice:
    """A source that returns predetermined `faces`, to replay a logged roll or for a test."""

    def __init__(self, faces: Iterable[int]) -> None:
        self._faces = iter(faces)

    def draw(self, count: int, sides: int) -> Sequence[int]:
        """Return the next `count` faces. Raise `LookupError` if too few remain or one is not from 1 to `sides`."""
        faces = list(islice(self._faces, count))
        if len(faces) < count or not all(1 <= face <= sides for face in faces):
            raise LookupError(f"the script does not hold {count}d{sides}")
        return faces


class RecordedDice:
    """A source that wraps another, and records every draw in `drawn`."""

    __slots__ = ("_source", "drawn")

    def __init__(self, source: DiceSource) -> None:
        self._source = source
        self.drawn: DrawnDice = []

    def draw(self, count: int, sides: int) -> Sequence[int]:
        """Draw `count` faces from the wrapped source, record them and return them."""
        faces = self._source.draw(count, sides)
        self.drawn.append((sides, list(faces)))
        return faces
