"""Quotation marks around a name, inside which it cannot be taken for a stat."""

import json
import re

from engine.errors import Refusal
from engine.text.normalization import quote_input

STRAIGHT = r'"(?:[^"\\\n]|\\.){0,300}+"'  # as we write them, with escapes
_FROM_A_PHONE = r'["“”„«][^"“”„«»\n]{0,300}+["“”»]'
_SINGLE = r"(?<!\w)['‘‚](?:[^'‘’\n]|['’](?=\w)){1,60}+['‘’](?!\w)"
QUOTED = rf"(?:{STRAIGHT}|{_FROM_A_PHONE}|{_SINGLE})"


def quote(name: str) -> str:
    """Return `name` in double quotes, escaped so that `unquote` restores it."""
    # Escaped, a colon cannot start the notes, nor a full-width mark end the name.
    return re.sub("[:＂＼]", lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(name, ensure_ascii=False))


def is_quoted(text: str) -> bool:
    """Return whether all of `text` is in quotation marks of any style."""
    return bool(re.fullmatch(QUOTED, text))


def unquote(text: str) -> str:
    """Return `text` without any enclosing quotation marks. Raise `Refusal` if it has an invalid escape."""
    if not re.fullmatch(STRAIGHT, text):
        return text[1:-1] if is_quoted(text) else text
    try:
        return str(json.loads(text, strict=False)).encode().decode()  # which half a surrogate pair cannot pass
    except ValueError:
        raise Refusal(t"{quote_input(text)} has a stray backslash. Write two for one.") from None


_QUOTED = re.compile(
    r"""(?<![^\s:=,])(?: ["“”„]([^"“”„]{1,300})["“”] | ['‘’‚]((?:[^'‘’]|\b['’]\b){1,300}?)['‘’]
    | «([^«»]{1,300})» | `([^`]{1,300})` )(?![^\s,;\#])""",
    re.VERBOSE,
)


def strip_quotes(text: str) -> str:
    """Return `text` without paired quotation marks of any style. Apostrophes are kept."""
    return _QUOTED.sub(lambda found: found[found.lastindex or 0].strip(), text)
