"""Parse dice notation. No input is ignored: it is parsed, kept as a label, or rejected with a suggested fix."""

import re
from functools import lru_cache
from math import inf
from typing import Literal, NamedTuple, NoReturn

from engine.abilities import ABILITIES_BY_NAME, ABILITY_PATTERN
from engine.dice.diagnostics import explain_ambiguous_comparison
from engine.dice.expression import (
    BINARY_OPERATORS,
    MAX_DICE_COUNT,
    MAX_NESTING_DEPTH,
    MAX_NOTATION_LENGTH,
    MAX_NOTATION_VALUE,
    MAX_ROLL_COUNT,
    BinaryOperation,
    Comparison,
    Constant,
    Expression,
    Node,
    UnaryOperation,
)
from engine.dice.labels import LEADING_LABEL_PATTERN, parse_leading_label, parse_trailing_label
from engine.dice.pool_parser import build_plain_pool, calculate_expected_dice_count, describe_excess_dice, parse_pool
from engine.dice.scanner import DIE_PATTERN, ROLL_START_PATTERN, WORD_END_PATTERN, Scanner, compile_token_pattern
from engine.errors import Refusal
from engine.text.normalization import collapse_whitespace, normalize_unicode, quote_input

AbilityModifiers = tuple[tuple[str, int], ...]
"""The (ability, modifier) pairs that notation may refer to, such as (("str", 2),)."""

_REPEAT_PATTERN = compile_token_pattern(
    rf"(\d++)(?:\s*#(?={ROLL_START_PATTERN}|[-+(\s]*(?:{ABILITY_PATTERN})\b)|\s*x(?=[^;#]*?{DIE_PATTERN})|\s+(?=\d+\s*"
    rf"{DIE_PATTERN}|\())"
)
_X_IN_Y_PATTERN = compile_token_pattern(r"(?P<chances>\d+)[\s-]*in[\s-]*(?P<sides>\d+)")
_TERM_PATTERN = compile_token_pattern(
    rf"(?P<number>\d*)\s*(?={DIE_PATTERN})d\s*(?P<sides>\d+|%|f)"
    rf"|(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?!\d|\s*{DIE_PATTERN})|\d+)|(?P<sign>[-+(])|(?P<ability>{ABILITY_PATTERN})"
    rf"{WORD_END_PATTERN}"
)
_OPERATOR_PATTERN = compile_token_pattern(
    rf"([-+*/]|x(?:{WORD_END_PATTERN}|(?={DIE_PATTERN}|(?:{ABILITY_PATTERN})\b)))"
)
_BRACKETED_LABEL_PATTERN = compile_token_pattern(r"\[([^\]]*)\]")
_COMPARISON_PATTERN = compile_token_pattern(r"(>=|<=|≥|≤|=>|=<|[<>]|==?)")
_CLOSING_BRACKET_PATTERN = compile_token_pattern(r"\)")
_ROLL_SEPARATOR_PATTERN = compile_token_pattern(r";[\s;]*")
_MINIMUM_PATTERN = compile_token_pattern(
    r"(?:(?P<open>\()|,)?\s*(?<![\da-z])min(?:imum)?\.?\s*(?:of\s*)?(?P<least>\d++)(?(open)\s*\))"
)
_NEGATED_DICE_PATTERN = compile_token_pattern(rf"-\s*\d*\s*{DIE_PATTERN}")
_RANGE_PATTERN = compile_token_pattern(r"(\d+)\s*-\s*(\d+)")
_DICE_LIKE_PATTERN = re.compile(rf"^{ROLL_START_PATTERN}|^[^#]*[-+*]\s*\d*{DIE_PATTERN}")


class Notation(NamedTuple):
    """The parsed expressions of one command, with measures of the cost of evaluating them."""

    expressions: tuple[Expression, ...]
    term_count: int
    expected_dice_count: int  # an average if dice reroll or explode
    modifiers: AbilityModifiers  # only those that the notation refers to
    face_count: int  # the sum of `sides` over all pools

    @property
    def complexity(self) -> int:
        """Return an estimate of the cost of rolling: the number of terms plus the expected number of dice."""
        return self.term_count + self.expected_dice_count

    def require_single_expression(self, subject: str) -> Expression:
        """Return the only expression. Raise `Refusal` if there are several, or a repeat, comparison or label.

        `subject` starts the error message, as in "Damage".
        """
        expression = self.expressions[0]
        if len(self.expressions) > 1 or expression.repeat_count > 1 or expression.comparison or expression.label:
            notation = "; ".join(part.format_notation() for part in self.expressions)
            raise Refusal(t"{subject} is one roll with nothing after it, such as `1d6+1`, not {quote_input(notation)}.")
        return expression


def is_dice_like(text: str) -> bool:
    """Return whether `text` resembles dice notation, without parsing it."""
    return bool(_DICE_LIKE_PATTERN.search(normalize_unicode(text).lower()))


@lru_cache(maxsize=1024)  # parsing takes longer than the rest of a roll
def parse_notation(
    text: str, modifiers: AbilityModifiers = (), *, logged: bool = False, strict: bool = False
) -> Notation:
    """Parse the dice notation `text`. Raise `Refusal` if it is invalid or exceeds a limit.

    `logged` relaxes the limits: a logged roll has passed them once, and its canonical form may be longer.

    Logs, sheets and tables store notation, so text that was once accepted must keep its meaning. Newer ambiguity checks
    therefore apply only if `strict`, which is for new user input.
    """
    if len(text) > MAX_NOTATION_LENGTH * (3 if logged else 1):
        raise Refusal(
            t"That roll has {len(text):,} characters, past the limit of {MAX_NOTATION_LENGTH} characters. "
            t"Split it into several rolls."
        )
    return _NotationParser(text, modifiers, strict).parse_command(inf if logged else MAX_DICE_COUNT)


class _NotationParser(Scanner):
    """A recursive-descent parser: a command is a list of rolls, a roll is a sum of products of terms."""

    __slots__ = (
        "depth",
        "expected_dice_count",
        "face_count",
        "has_term_labels",
        "modifiers",
        "term_count",
        "used_modifiers",
    )

    def __init__(self, input_text: str, modifiers: AbilityModifiers, strict: bool) -> None:
        Scanner.__init__(self, input_text, strict)
        self.has_term_labels = "[" in self.text  # whether to look for a [label] after each term
        self.modifiers = modifiers
        self.used_modifiers: AbilityModifiers = ()
        self.depth = self.face_count = 0
        self.expected_dice_count = 0.0
        self.term_count = 0

    def parse_command(self, max_dice_count: float) -> Notation:
        """Parse all the semicolon-separated rolls, which may use up to `max_dice_count` dice in total."""
        expressions = []
        roll_count, term_count, expected_dice_count = 0, 0, 0.0
        while True:
            start, self.term_count, self.expected_dice_count = self.offset, 0, 0
            expression = self.parse_expression()
            expressions.append(expression)
            roll_count += expression.repeat_count
            if roll_count > MAX_ROLL_COUNT:
                self.raise_syntax_error(
                    t"That is {roll_count:,} rolls, past the limit of {MAX_ROLL_COUNT} rolls at once.", start
                )
            expected_dice_count += self.expected_dice_count * expression.repeat_count
            term_count += self.term_count * expression.repeat_count
            if expected_dice_count > max_dice_count:
                self.raise_syntax_error(describe_excess_dice(self.input_text), start)
            if (
                self.offset == len(self.text)
                or not self.consume_token(_ROLL_SEPARATOR_PATTERN)
                or self.offset == len(self.text)
            ):
                return Notation(
                    tuple(expressions), term_count, round(expected_dice_count), self.used_modifiers, self.face_count
                )

    def parse_expression(self) -> Expression:
        """Parse one roll, with its optional repeat count, minimum, comparison and labels."""
        leading_label_match = (
            self.consume_token(LEADING_LABEL_PATTERN) if self.has_term_labels or "(" in self.text else None
        )
        leading_label = parse_leading_label(self, leading_label_match) if leading_label_match else ""
        repeat_match = self.consume_token(_REPEAT_PATTERN)
        repeat_count = int(repeat_match[1]) if repeat_match else 1
        if repeat_match and not repeat_count:
            self.raise_syntax_error(
                t"{quote_input(repeat_match[0])} repeats the roll 0 times. Roll at least once, as in `6x3d6`.",
                repeat_match.start(),
            )
        start = self.offset
        if "in" in self.text and (chance_match := self.consume_token(_X_IN_Y_PATTERN)):
            root: Node = build_plain_pool(self, 1, chance_match)
            comparison: Comparison | None = Comparison("<=", self.parse_integer(chance_match, "chances"))
            self.expected_dice_count += 1
            self.face_count += root.high
        else:
            root = self.parse_sum()
            if self.strict and "-" in self.text:
                self.reject_ambiguous_minus(root, start)
            if self.offset == len(self.text):
                return Expression(root, None, repeat_count, leading_label)
            if minimum_match := self.consume_token(_MINIMUM_PATTERN):
                minimum = self.parse_integer(minimum_match, "least")
                root = self.build_operation("min", root, Constant(minimum, minimum), minimum_match)
            comparison = self.parse_comparison(start)
        trailing_label = parse_trailing_label(
            self, self.text[start : self.offset].strip(), has_dice=bool(self.expected_dice_count)
        )
        return Expression(root, comparison, repeat_count, f"{leading_label} {trailing_label}".strip())

    def parse_sum(self, products_only: bool = False) -> Node:
        """Parse terms joined by operators. If `products_only`, stop before the first `+` or `-` operator."""
        left = self.parse_term()
        while operator_match := _OPERATOR_PATTERN.match(self.text, self.offset):
            symbol = "*" if operator_match[1] == "x" else operator_match[1]
            is_additive = symbol in "+-"
            if is_additive and products_only:
                break
            self.offset = operator_match.end()
            left = self.build_operation(
                symbol, left, self.parse_sum(products_only=True) if is_additive else self.parse_term(), operator_match
            )
        return left

    def build_operation(self, symbol: str, left: Node, right: Node, operator_match: re.Match[str]) -> Node:
        """Build a `BinaryOperation` with its bounds. Reject a possible division by zero or an oversized total."""
        if symbol == "+":
            return BinaryOperation(symbol, left, right, left.low + right.low, left.high + right.high)
        if symbol == "/" and right.low <= 0 <= right.high:
            verb = "is" if right.low == right.high else "could be"
            divisor = quote_input(self.input_text[operator_match.end() : self.offset])
            self.raise_syntax_error(
                t"Dividing by {divisor} {verb} a division by zero. Divide by something that is never 0.",
                operator_match.end(),
            )
        extreme_values = [
            BINARY_OPERATORS[symbol](left_bound, right_bound)
            for left_bound in (left.low, left.high)
            for right_bound in (right.low, right.high)
        ]
        if max(map(abs, extreme_values)) > MAX_NOTATION_VALUE:
            self.raise_syntax_error(
                t"{quote_input(self.input_text)} could pass the limit of {MAX_NOTATION_VALUE:,} for a total.",
                operator_match.start(),
            )
        return BinaryOperation(symbol, left, right, min(extreme_values), max(extreme_values))

    def parse_term(self) -> Node:
        """Parse a pool, number, ability, or bracketed or signed term, and any [label] that follows it."""
        token = self.consume_token(_TERM_PATTERN)
        self.term_count += 1
        node: Node
        if not token:
            self.raise_missing_term()
        if token["sides"]:
            node = pool = parse_pool(self, token)
            self.expected_dice_count += calculate_expected_dice_count(pool)
            self.face_count += pool.sides
        elif token["digits"]:
            value = self.parse_integer(token, "digits")
            node = Constant(value, value)
        elif token["ability"]:
            node = self.resolve_ability(token)
        else:
            node = self.parse_nested_term(token)
        while self.has_term_labels and (label_match := self.consume_token(_BRACKETED_LABEL_PATTERN)):
            node = UnaryOperation(
                "label", node, node.low, node.high, collapse_whitespace(self.input_text[slice(*label_match.span(1))])
            )
        return node

    def parse_integer(self, token: re.Match[str], group: str) -> int:
        """Return the integer in `group` of `token`. Reject one above `MAX_NOTATION_VALUE`."""
        value = int(token[group].replace(",", ""))
        if value > MAX_NOTATION_VALUE:
            self.raise_syntax_error(
                t"{quote_input(token[group])} is past the limit of {MAX_NOTATION_VALUE:,} for a number.", token.start()
            )
        return value

    def resolve_ability(self, token: re.Match[str]) -> Node:
        """Return the modifier of the ability that `token` names, and record its use. Reject one with no modifier."""
        name = ABILITIES_BY_NAME[token["ability"]]
        value = dict(self.modifiers).get(name)
        if value is None:
            self.raise_syntax_error(
                t"`{name}` needs a sheet that has {name.upper()}. Type the modifier: `1d8+2`.", token.start()
            )
        if (name, value) not in self.used_modifiers:
            self.used_modifiers += ((name, value),)
        return Constant(value, value, name)

    def parse_nested_term(self, token: re.Match[str]) -> Node:
        """Parse what follows the opening bracket or sign `token`, up to `MAX_NESTING_DEPTH` levels deep."""
        self.depth += 1
        if self.depth > MAX_NESTING_DEPTH:
            self.raise_syntax_error(
                t"{quote_input(self.input_text)} is past the limit of {MAX_NESTING_DEPTH} levels of "
                t"brackets and signs.",
                token.start(),
            )
        if token["sign"] == "(":
            node = self.parse_sum()
            if not self.consume_token(_CLOSING_BRACKET_PATTERN):
                self.raise_unclosed_bracket(token.start())
            node = UnaryOperation("brackets", node, node.low, node.high)
        else:
            node = self.parse_term()
            node = UnaryOperation("minus", node, -node.high, -node.low) if token["sign"] == "-" else node
        self.depth -= 1
        return node

    def parse_comparison(self, start: int) -> Comparison | None:
        """Parse the comparison after the roll that begins at offset `start`. Return None if there is none.

        Raise `DiceSyntaxError` if the target contains dice, or the symbol is the ambiguous `<`, `>`, `=` or `==`.
        """
        symbol_match = self.consume_token(_COMPARISON_PATTERN)
        if not symbol_match:
            return None
        dice, previous_dice_count = self.text[start : symbol_match.start()].strip(), self.expected_dice_count
        # The target is stored as a plain integer, so a [label] after it applies to the whole roll.
        had_term_labels, self.has_term_labels = self.has_term_labels, False
        target = self.parse_sum()
        self.has_term_labels = had_term_labels
        if self.expected_dice_count > previous_dice_count:
            target_text = self.text[symbol_match.end() : self.offset].strip()
            self.raise_syntax_error(
                t"Compare with a number. For dice against dice, write `{dice}-({target_text})>=0`.", symbol_match.end()
            )
        if symbol_match[1] in ("<", ">", "=", "=="):
            self.raise_syntax_error(
                explain_ambiguous_comparison(dice, symbol_match[1], target.low), symbol_match.start()
            )
        symbol: Literal[">=", "<="] = ">=" if symbol_match[1] in (">=", "=>", "≥") else "<="
        return Comparison(symbol, target.low)

    def reject_ambiguous_minus(self, root: Node, start: int) -> None:
        """Reject a roll at offset `start` that resembles a range, or whose leading minus rules out a positive total."""
        range_match = None if self.expected_dice_count else _RANGE_PATTERN.match(self.text, start)
        if range_match and int(range_match[1]) < int(range_match[2]):
            self.raise_syntax_error(t"{quote_input(range_match[0])} looks like a range, and I roll dice.", start)
        is_compared = _COMPARISON_PATTERN.match(self.text, self.offset)
        if root.high <= 0 and not is_compared and _NEGATED_DICE_PATTERN.match(self.text, start):
            self.raise_syntax_error(
                t"A minus sign before the dice, as in {quote_input(self.input_text[start : self.offset])}, "
                t"would make the total negative.",
                start,
            )

    def raise_unclosed_bracket(self, bracket_offset: int) -> NoReturn:
        """Raise `DiceSyntaxError` for the bracket at `bracket_offset`, which is not closed after its last term."""
        if ")" in self.text[self.offset :]:
            self.raise_syntax_error(
                t"Brackets hold only dice and arithmetic. Put words and comparisons last: `(2d6+1)*2>=9 # why`."
            )
        self.raise_syntax_error(t"This open bracket is never closed. Close it after its last term.", bracket_offset)

    def raise_missing_term(self) -> NoReturn:
        """Raise `DiceSyntaxError` because no term starts at the current offset."""
        preceding_text, remaining_text = self.text[: self.offset].strip(), self.input_text[self.offset :].strip()
        if preceding_text and not preceding_text.endswith(";"):
            self.raise_syntax_error(t"A number or dice is missing after {quote_input(preceding_text[-1])}.")
        if remaining_text:
            self.raise_syntax_error(
                t"{quote_input(remaining_text)} does not start with dice. Put words last, as in `1d20+2 # attack`."
            )
        self.raise_syntax_error(t"There is nothing to roll. Try `3d6` or `1d20+2`.")
