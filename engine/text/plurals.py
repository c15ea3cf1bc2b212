"""The plural of a monster's name."""

import re

_ENDINGS = (
    ("man", "men"),
    ("lf", "lves"),
    ("ief", "ieves"),
    ("arf", "arves"),
    ("clops", "clopes"),
    ("pegasus", "pegasi"),
    *((f"{letter}y", f"{letter}ies") for letter in "lmpr"),
)
_PLURAL_ALREADY = ("s", "men", "pegasi")
_SINGULAR_WITH_S = ("ss", "us", "ceros", "clops", "ceratops")
_UNMARKED = re.compile(r"(.*(?:\bbass|fish|swine|sheep|deer|ceratops))|(.*\b(?:djinn|efreet))i", re.I)


def pluralize_name(name: str) -> str:
    """Return the plural of the monster `name`, which may equal the singular."""
    found = _UNMARKED.fullmatch(name)
    return found[1] or found[2] if found else pluralize_distinctly(name)


def pluralize_distinctly(name: str) -> str:
    """Return a plural that differs from the singular, such as `catfishes`, or `name` if it is a plural."""
    lower = name.lower()
    if not name[-1].isalpha() or (lower.endswith(_PLURAL_ALREADY) and not lower.endswith(_SINGULAR_WITH_S)):
        return name
    for ending, several in _ENDINGS:
        if lower.endswith(ending) and not lower.endswith(("human", "shaman")):
            stem, old = name[: -len(ending)], name[-len(ending) :]
            return stem + (several.upper() if old.isupper() else several.title() if old.istitle() else several)
    return name + ("es" if lower.endswith(("s", "x", "ch", "sh")) else "s")
