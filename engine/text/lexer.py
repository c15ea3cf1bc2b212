"""Tokenize a command's text, after its label and visibility have been removed."""

import re
from typing import Literal, NamedTuple

TokenKind = Literal["number", "signed", "in6", "percent", "dice", "option", "word", "comma", "end"]

_TOKEN_END = r"(?: (?![^ ,;]) | (?=[-+]\d) )"  # a sign starts a new token, as in `2+1`
_NUMBER = rf"\d{{1,6}} {_TOKEN_END}"
_TOKEN_PATTERN = re.compile(
    rf"""
      (?P<in6>     [0-6] [ -]? in [ -]? 6 {_TOKEN_END} )
    | (?P<percent> (?: \d\d? | 100 ) [ ]? % {_TOKEN_END} )
    | (?P<number>  {_NUMBER} )
    | (?P<signed>  [-+] [ ]? {_NUMBER} )
    | (?P<dice>    \d+ d [^ ,;]* )
    | (?P<comma>   [,;] )
    | (?P<option>  (?: dc | difficulty | bonus | needs ) (?=[-+a-z])  # run on to any value: `dcgood`
                 | (?: vs\.? | versus | against ) (?=\d)
                 | [a-z_]++ (?: [ ]? [:=] | (?={_NUMBER}) ) )         # `dc:2`, `str2`
    | (?P<word>    [a-z]++ (?![^ ,;])
                 | [^ ,;\d]+? (?= [-+]? {_NUMBER} )                   # `str+1`
                 | [^ ,;]+ )
    """,
    re.VERBOSE,
)


class Token(NamedTuple):
    """One token, with its offsets in the text."""

    kind: TokenKind
    text: str  # of an option, only its name
    start: int  # its offset in `Tokens.text`
    end: int

    @property
    def number(self) -> int:
        """Return the value of a `number` or `signed` token."""
        return int(self.text.replace(" ", ""))


class Tokens:
    """The tokens of a normalized text, and a cursor over them. The last is always an `end` token."""

    __slots__ = ("all", "index", "next", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.all: list[Token] = []
        for match in _TOKEN_PATTERN.finditer(text):
            kind: TokenKind = match.lastgroup  # type: ignore[assignment]
            start, end = match.span()
            word = match[0].rstrip(" :=") if kind == "option" else match[0]
            self.all.append(Token(kind, word, start, end))
        self.all.append(Token("end", "", len(text), len(text)))
        self.index, self.next = 0, self.all[0]

    def seek_to(self, index: int) -> None:
        """Move the cursor to the token at `index`."""
        self.index, self.next = index, self.all[index]

    def take(self) -> Token:
        """Consume and return the next token. The `end` token is never consumed."""
        token = self.next
        if token.kind != "end":
            self.index += 1
            self.next = self.all[self.index]
        return token

    def skip(self, *names: str) -> bool:
        """Consume the next token if its text is one of `names`. Return whether it was."""
        if self.next.text not in names:
            return False
        self.take()
        return True

    def take_number(self, *, signed: bool = False) -> int | None:
        """Consume and return the next token's value if it is a number, which may have a sign only if `signed`."""
        if self.next.kind == "number" or (signed and self.next.kind == "signed"):
            return self.take().number
        return None

    def take_joined(self, *, numbers: bool = False) -> str:
        """Consume adjacent tokens and return their text, as in `lore:elves`. A number ends it, unless `numbers`."""
        first = last = self.take()
        while self.next.start == last.end and self.next.kind not in ("comma", "end"):
            is_number = self.next.kind in ("number", "signed") or " " in self.next.text  # as in `listen40 %`
            if is_number and not numbers:
                return self.text[first.start : last.end].removesuffix(":")
            last = self.take()
        return self.text[first.start : last.end]

    @property
    def rest(self) -> str:
        """Return the text from the next token onward."""
        return self.text[self.next.start :]
