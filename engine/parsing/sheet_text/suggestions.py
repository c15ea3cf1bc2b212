"""Every question that is asked about typed stats, with the spellings that it offers."""

import re
from collections.abc import Callable, Sequence

from engine.abilities import ABILITIES
from engine.errors import Refusal
from engine.messages import Message, MessageSource, join_messages
from engine.parsing.suggestions import try_suggestions
from engine.text.normalization import normalize_unicode, quote_input
from engine.text.quoting import quote

_MOST_OFFERED = 4
_LONGEST_OFFERED = 300
_SCORE_ORDERS = (tuple(ABILITIES), ("str", "dex", "con", "int", "wis", "cha"))
_STAND_IN_NAME = "Unnamed"


class AmbiguousSheetInputError(Refusal):
    """Ambiguous sheet text. Each of `spellings` can replace `part`, which is the whole text of any `option`."""

    def __init__(self, question: MessageSource, part: str, spellings: Sequence[str], option: str = "") -> None:
        choices = join_messages(" or ", (t"`{spelling}`" for spelling in spellings))
        super().__init__(t"{question} Write {choices}.", suggestions=spellings if option else (), option=option or None)
        self.question, self.part, self.spellings = Message(question), part, list(spellings)


def for_whole_option(
    unclear: AmbiguousSheetInputError, option: str, text: str, read: Callable[[str], object]
) -> Refusal:
    """The same question, with spellings of all of `text` that `read` accepts."""
    if "\n" in text or "`" in text or len(text) > _LONGEST_OFFERED or not occurs(unclear.part, text):
        return unclear
    tried = dict(try_suggestions(read, text, unclear, _whole))
    spellings = [spelling for spelling, fault in tried.items() if not fault]
    if spellings:
        return AmbiguousSheetInputError(unclear.question, text, spellings[:_MOST_OFFERED], option)
    other_faults = [fault for fault in tried.values() if fault and not isinstance(fault, AmbiguousSheetInputError)]
    return other_faults[0] if other_faults else Refusal(unclear.question)


def occurs(part: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text)


def _whole(text: str, refusal: Refusal) -> list[str]:
    """All of the text, with each spelling in the place of the unclear part."""
    if not isinstance(refusal, AmbiguousSheetInputError) or not (place := occurs(refusal.part, text)):
        return []
    return [text[: place.start()] + spelling + text[place.end() :] for spelling in refusal.spellings]


def dash_or_minus(clause: str, label: str, number: str) -> AmbiguousSheetInputError:
    return AmbiguousSheetInputError(
        t"Is the dash in {quote_input(clause)} a minus?", clause, [f"{label} {number}", f"{label} -{number}"]
    )


def misspelt_stat(clause: str, meant: str, number: str) -> AmbiguousSheetInputError:
    return AmbiguousSheetInputError(
        t"Did you mean {meant}, or a skill?", clause, [f"{meant} {number}", f"skill {clause}"]
    )


def misspelt_spell(name: str, meant: str) -> AmbiguousSheetInputError:
    return AmbiguousSheetInputError(t"Did you mean {meant}, or a spell of your own?", name, [meant, quote(name)])


def misspelt_class(name: str, word: str, corrected: str) -> AmbiguousSheetInputError:
    return AmbiguousSheetInputError(
        t"Is {quote_input(word)} a class, or part of the name?", name, [corrected, quote(name)]
    )


def slip_of_npc(word: str) -> AmbiguousSheetInputError:
    return AmbiguousSheetInputError(t"Did you mean npc by {quote_input(word)}?", word, ["npc"])


def npc_or_a_name(word: str) -> AmbiguousSheetInputError:
    return AmbiguousSheetInputError(
        t"Does {quote_input(word)} make this an NPC, or is it a name?", word, ["npc", quote(word)]
    )


def npc_in_a_name(name: str, word: str, following: str = "", label: str = "") -> AmbiguousSheetInputError:
    """`following` is what makes the name an item, such as its dice. `label` is what stands before it."""
    place = occurs(word, name)
    assert place
    before, after = name[: place.start()].strip(" ([-–—"), name[place.end() :].strip(" )].!-–—")
    rest = f"{before} {after}".strip() or re.sub("npc$", "", word, flags=re.I)
    hidden = f"npc, {label}{rest}{following}" if following else f"{label}{rest}, npc"
    spellings = [hidden if rest else "npc", f"{label}{quote(name)}{following}"]
    return AmbiguousSheetInputError(
        t"Does {quote_input(word)} make this an NPC, or is it part of a name?", label + name + following, spellings
    )


def npc_in_notes(notes: str, word: str) -> AmbiguousSheetInputError:
    """`notes` run from their label to the word."""
    rest = notes.removesuffix(word).rstrip(" ,;")
    spellings = [f"npc, {rest}", f'{rest} "{word}"']
    return AmbiguousSheetInputError(
        t"Does {quote_input(word)} make this an NPC, or is it part of the notes?", notes, spellings
    )


def stats_in_words(text: str, what: str) -> AmbiguousSheetInputError:
    first, rest = text.split(" ", 1)
    question = t"Is all of {quote_input(text)} the {what}? A comma ends it, and quotes keep it whole."
    return AmbiguousSheetInputError(question, text, [f"{first}, {rest}", quote(text)])


def unlabelled_scores(text: str) -> AmbiguousSheetInputError | None:
    """If the text is six bare numbers."""
    numbers = re.findall(r"\d+", normalize_unicode(text))
    if len(numbers) != len(ABILITIES) or re.search(r"[^\W\d]|\d{3}", text):
        return None
    spellings = [
        " ".join(f"{ability.upper()} {number}" for ability, number in zip(order, numbers, strict=True))
        for order in _SCORE_ORDERS
    ]
    return AmbiguousSheetInputError(
        t"Games put the six scores in different orders, so label them. B/X's is first.", text, spellings
    )


def no_name(typed: str) -> AmbiguousSheetInputError:
    spellings = [f"{_STAND_IN_NAME}, {typed}", quote(typed)]
    return AmbiguousSheetInputError(
        t"{quote_input(typed)} looks like stats, and a character's name comes first.", typed, spellings
    )


def where_the_name_ends(
    text: str, cuts: Sequence[tuple[str, ...]], may_be_whole: bool = True
) -> AmbiguousSheetInputError:
    """Each of the `cuts` is the text as a name and then its stats."""
    spellings = [", ".join(cut) for cut in cuts] + ([quote(text)] if may_be_whole else [])
    return AmbiguousSheetInputError(t"How much of {quote_input(text)} is the name?", text, spellings)
