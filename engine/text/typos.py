"""Generate and detect single-key typos on a phone's QWERTY keyboard."""

from collections.abc import Iterator
from functools import lru_cache

_KEYBOARD_ROWS = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")
_ROW_OFFSETS = (0.0, 0.0, 0.5, 1.5)  # in key widths from the left edge
_KEY_COORDINATES = {
    key: (row, _ROW_OFFSETS[row] + column) for row, keys in enumerate(_KEYBOARD_ROWS) for column, key in enumerate(keys)
}
ADJACENT_KEYS = {
    key: "".join(
        other_key
        for other_key, (y, x) in _KEY_COORDINATES.items()
        if other_key != key and abs(y - row) <= 1 and abs(x - column) <= 1
    )
    for key, (row, column) in _KEY_COORDINATES.items()
}


def generate_typos(text: str) -> Iterator[str]:
    """Yield each variant of `text` with one key dropped, doubled, transposed or replaced by an adjacent key."""
    for offset, key in enumerate(text):
        prefix, suffix = text[:offset], text[offset + 1 :]
        yield prefix + suffix
        yield prefix + key + key + suffix
        if suffix and suffix[0] != key:
            yield prefix + suffix[0] + key + suffix[1:]
        for adjacent_key in ADJACENT_KEYS.get(key, ""):
            yield prefix + adjacent_key + suffix


@lru_cache(maxsize=128)  # `word` is always a keyword of the grammar, never user input
def _get_cached_typos(word: str) -> frozenset[str]:
    return frozenset(generate_typos(word))


def is_keyboard_typo(input_text: str, word: str) -> bool:
    """Return whether `input_text` is `word` or a single-key typo of it.

    This is narrower than edit distance, so it is safe for short words: `init` does not match `int`.
    """
    return input_text == word or input_text in _get_cached_typos(word)


def is_within_one_edit(input_text: str, word: str) -> bool:
    """Return whether `input_text` differs from `word` by at most one insertion, deletion, substitution or swap."""
    if abs(len(input_text) - len(word)) > 1:
        return False
    prefix_length = 0
    while prefix_length < min(len(input_text), len(word)) and input_text[prefix_length] == word[prefix_length]:
        prefix_length += 1
    input_suffix, word_suffix = input_text[prefix_length:], word[prefix_length:]
    transposed = input_suffix[1::-1] + input_suffix[2:]
    return word_suffix in (input_suffix[1:], transposed) or word_suffix[1:] in (input_suffix, input_suffix[1:])
