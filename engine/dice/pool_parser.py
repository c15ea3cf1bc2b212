"""Parse one pool of dice, such as 4d6ro1kh3, and reject syntax whose meaning differs between dice rollers."""

import re
from dataclasses import replace

from engine.dice.expression import MAX_DICE_COUNT, MAX_EXPLOSION_COUNT, MAX_SIDE_COUNT, Pool
from engine.dice.scanner import WORD_END_PATTERN, Scanner, compile_token_pattern
from engine.messages import MessageSource
from engine.text.normalization import quote_input

_OPTION_PATTERN = compile_token_pattern(
    rf"(?P<name>ro|rr|cs|k[hl]?|d[hl]|d(?=\s*\d)|[rep])(?:{WORD_END_PATTERN}|(?=x\s*\d|k[hl\d]|r[or]|cs))|(?P<bang>!!?)"
)
_FACE_CONDITION_PATTERN = compile_token_pattern(r"(?:(?P<symbol>>=|<=|≥|≤|[<>=])\s*)?(?P<face>(?(symbol)-?)\d+)")
_COMPARISON_SYMBOL_PATTERN = compile_token_pattern(r"[<>=≥≤]")
_COMMENT_PATTERN = re.compile(r"\s+!\s*(?!k[hl]?\d|x\s*\d)[^\W\d]")
_AMOUNT_PATTERN = compile_token_pattern(r"(\d+)")
_STAGES_BY_OPTION = {"r": 1, "!": 2, "k": 3, "d": 3, "c": 4}


def describe_excess_dice(notation: str) -> MessageSource:
    """Return the error message for `notation`, which rolls more than `MAX_DICE_COUNT` dice."""
    return (
        t"{quote_input(notation)} is past the limit of {MAX_DICE_COUNT:,} dice, rerolls and explosions included. "
        t"Roll fewer at a time."
    )


def parse_pool(scanner: Scanner, dice_match: re.Match[str]) -> Pool:
    """Parse a pool and its options. `dice_match` holds the count and the sides, and `scanner` is just past it.

    Raise `DiceSyntaxError` if an option is ambiguous, invalid for the pool, repeated or out of order.
    """
    pool = _build_base_pool(scanner, dice_match)
    stage = 0
    while option_match := _OPTION_PATTERN.match(scanner.text, scanner.offset):
        scanner.offset = option_match.end()
        option_name = option_match["name"] or option_match["bang"]
        if option_name in ("r", "e", "p"):
            _reject_ambiguous_option(scanner, pool, option_match)
        if scanner.strict and _COMMENT_PATTERN.match(scanner.text, option_match.start()):
            scanner.raise_syntax_error(
                t"Here '!' explodes the dice, and in some rollers it starts a comment.", option_match.start()
            )
        if option_name[0] in "r!" and pool.kind != "plain":
            scanner.raise_syntax_error(
                t"`{pool.notation}` cannot be rerolled or exploded. Leave out `{option_name}`.", option_match.start()
            )
        if _STAGES_BY_OPTION[option_name[0]] <= stage:
            scanner.raise_syntax_error(
                t"{quote_input(option_name)} cannot follow {quote_input(pool.notation)}. "
                t"Write each option once, in the order they happen: reroll, explode, keep or drop, count. "
                t"For example `4d6ro1!!kh3`.",
                option_match.start(),
            )
        if stage == _STAGES_BY_OPTION["!"] and "!!" not in pool.notation:
            scanner.raise_syntax_error(
                t"Rollers disagree on whether an explosion is a new die when dice are kept or counted. "
                t"Write `{pool.notation.replace('!', '!!')}{scanner.text[option_match.start() :].split()[0]}` "
                t"to add it to the die that exploded.",
                option_match.start(),
            )
        stage = _STAGES_BY_OPTION[option_name[0]]
        pool = {"r": _parse_reroll_option, "!": _parse_explode_option, "c": _parse_count_option}.get(
            option_name[0], _parse_keep_option
        )(scanner, pool, option_name, option_match.start())
    return pool


def calculate_expected_dice_count(pool: Pool) -> float:
    """Return the average number of dice that `pool` draws, including rerolls and explosions."""
    dice_count: float = 2 * pool.dice_count if pool.kind == "d66" else pool.dice_count
    if pool.reroll_faces:
        reroll_chance = len(pool.reroll_faces) / pool.sides
        dice_count *= 1 + reroll_chance if pool.reroll_once else 1 / (1 - reroll_chance)
    if pool.explode_faces:
        dice_count *= min(MAX_EXPLOSION_COUNT + 1, 1 / (1 - _calculate_explosion_chance(pool, pool.explode_faces)))
    return dice_count


def _calculate_explosion_chance(pool: Pool, explode_faces: range) -> float:
    """Return the probability that one die of `pool` shows one of `explode_faces` after its rerolls."""
    reroll_faces = pool.reroll_faces or range(0)
    immediate_face_count = len(explode_faces) - _count_overlap(explode_faces, reroll_faces)
    if pool.reroll_once:
        return (immediate_face_count + len(reroll_faces) * len(explode_faces) / pool.sides) / pool.sides
    return immediate_face_count / (pool.sides - len(reroll_faces))


def _count_overlap(first: range, second: range) -> int:
    return len(range(max(first.start, second.start), min(first.stop, second.stop)))


def _build_base_pool(scanner: Scanner, dice_match: re.Match[str]) -> Pool:
    """Build the Fudge, d66 or plain pool of `dice_match`, with no options. Reject a count or sides out of range."""
    dice_count, sides_text = int(dice_match["number"] or 1), dice_match["sides"]
    if dice_count > MAX_DICE_COUNT:
        scanner.raise_syntax_error(describe_excess_dice(dice_match[0]), dice_match.start())
    if dice_count == 0:
        scanner.raise_syntax_error(
            t"{quote_input(dice_match[0])} has no dice. Roll at least one die: `1d{sides_text}`.", dice_match.start()
        )
    if sides_text == "f":
        return Pool(f"{dice_count}dF", dice_count, 3, -dice_count, dice_count, "fudge")
    if sides_text == "66":
        return Pool(f"{dice_count}d66", dice_count, 6, 11 * dice_count, 66 * dice_count, "d66")
    return build_plain_pool(scanner, dice_count, dice_match)


def build_plain_pool(scanner: Scanner, dice_count: int, dice_match: re.Match[str]) -> Pool:
    """Build a pool of `dice_count` ordinary dice, after validating the `sides` group of `dice_match`."""
    sides = 100 if dice_match["sides"] in ("%", "00") else int(dice_match["sides"])
    if sides == 0:
        scanner.raise_syntax_error(
            t"{quote_input(dice_match[0])} has 0 sides. A die needs at least one side, as in `{dice_count}d6`.",
            dice_match.start("sides"),
        )
    if sides > MAX_SIDE_COUNT:
        scanner.raise_syntax_error(
            t"{quote_input(dice_match[0])} is past the limit of {MAX_SIDE_COUNT:,} sides.", dice_match.start("sides")
        )
    # A die with 66 sides is written d066, and the canonical notation must preserve that.
    return Pool(f"{dice_count}d{'066' if sides == 66 else sides}", dice_count, sides, dice_count, dice_count * sides)


def _reject_ambiguous_option(scanner: Scanner, pool: Pool, option_match: re.Match[str]) -> None:
    """Raise `DiceSyntaxError` for the option `r`, `e` or `p`, whose meaning differs between dice rollers."""
    option_name, dice = option_match["name"], pool.notation
    condition_match = scanner.consume_token(_FACE_CONDITION_PATTERN)
    face = condition_match["face"] if condition_match else "1"
    condition = (
        condition_match[0].replace(" ", "") if condition_match and condition_match["symbol"] in ("<=", ">=") else face
    )
    if condition_match and condition_match["symbol"] in ("<", ">"):
        condition = f"{condition_match['symbol']}={face}"
    advice_by_option = {
        "r": t"`{dice}ro{condition}` to reroll once, or `{dice}rr{condition}` to reroll until it is gone",
        "e": t"`{dice}!` to explode on the top face, or `{dice}!>=5` on several",
        "p": t"`{dice}dl{face}` to drop the lowest, or `{dice}dh{face}` the highest",
    }
    scanner.raise_syntax_error(
        t"'{option_name}' means different things in other rollers. Write {advice_by_option[option_name]}.",
        option_match.start(),
    )


def _parse_face_condition(
    scanner: Scanner, pool: Pool, option_name: str, min_face: int, max_face: int
) -> tuple[str, range]:
    """Parse the condition after an option. Return the option's canonical notation and the matching faces.

    Raise `DiceSyntaxError` if it is missing, uses `<` or `>`, or matches no face from `min_face` to `max_face`.
    """
    start = scanner.offset
    match = scanner.consume_token(_FACE_CONDITION_PATTERN)
    if not match:
        scanner.raise_syntax_error(
            t"`{option_name}` needs the faces it applies to: `{pool.notation}{option_name}1` or "
            t"`{pool.notation}{option_name}>=5`."
        )
    symbol, face = {"≥": ">=", "≤": "<=", "=": "", None: ""}.get(match["symbol"], match["symbol"]), int(match["face"])
    if symbol in ("<", ">"):
        exclusive_face = face + 1 if symbol == ">" else face - 1
        scanner.raise_syntax_error(
            t"Rollers disagree on whether `{symbol}` includes the {face}. "
            t"Write `{pool.notation}{option_name}{symbol}={face}` or "
            t"`{pool.notation}{option_name}{symbol}={exclusive_face}`.",
            start,
        )
    faces = range(
        max(min_face, min_face if symbol == "<=" else face), min(max_face, max_face if symbol == ">=" else face) + 1
    )
    if not faces:
        advice = t"Pick from {min_face} to {max_face}."
        if option_name[0] == "!" and symbol:
            advice = t"To compare the total, put it in brackets: `({pool.notation}{option_name}){symbol}{face}`."
        scanner.raise_syntax_error(t"No face of `{pool.notation}` is {symbol}{face}. {advice}", start)
    return f"{option_name}{'=' if face < 0 and not symbol else symbol}{face}", faces


def _parse_reroll_option(scanner: Scanner, pool: Pool, option_name: str, start: int) -> Pool:
    """Parse the faces after `ro` or `rr`, and return `pool` with that reroll. Reject `rr` on every face."""
    option_notation, faces = _parse_face_condition(scanner, pool, option_name, 1, pool.sides)
    if option_name == "rr" and len(faces) == pool.sides:
        scanner.raise_syntax_error(
            t"Every face would be rerolled by {quote_input(option_notation)}, so it would never end. "
            t"`ro` rerolls once.",
            start,
        )
    return replace(pool, notation=pool.notation + option_notation, reroll_faces=faces, reroll_once=option_name == "ro")


def _parse_explode_option(scanner: Scanner, pool: Pool, option_name: str, start: int) -> Pool:
    """Parse any faces after `!` or `!!`, and return `pool` exploding on them, or else on its highest face.

    Raise `DiceSyntaxError` if the condition is ambiguous or every possible face would explode.
    """
    option_notation, faces = option_name, range(pool.sides, pool.sides + 1)
    condition = _FACE_CONDITION_PATTERN.match(scanner.text, scanner.offset)
    if _COMPARISON_SYMBOL_PATTERN.match(scanner.text, scanner.offset) and (not condition or condition["symbol"] == "="):
        dice = pool.notation + option_name
        scanner.raise_syntax_error(
            t"Write `{dice}>=5` for the faces that explode, or `({dice})>=5` to compare the total.", start
        )
    if condition and (condition["symbol"] or condition.start("face") == scanner.offset):
        option_notation, faces = _parse_face_condition(scanner, pool, option_name, 1, pool.sides)
    impossible_faces = pool.reroll_faces if pool.reroll_faces and not pool.reroll_once else range(0)
    if len(faces) + len(impossible_faces) - _count_overlap(faces, impossible_faces) == pool.sides:
        scanner.raise_syntax_error(
            t"Every face would explode in {quote_input(pool.notation + option_notation)}, so it would never end. "
            t"Explode on fewer, as in `1d6!`.",
            start,
        )
    return replace(
        pool, notation=pool.notation + option_notation, explode_faces=faces, high=pool.high * (MAX_EXPLOSION_COUNT + 1)
    )


def _parse_keep_option(scanner: Scanner, pool: Pool, option_name: str, start: int) -> Pool:
    """Parse the amount after a keep or drop option, which defaults to 1, and return `pool` with that option.

    Raise `DiceSyntaxError` if it exceeds the dice count, keeps no dice, or is a `d` that could mean another die.
    """
    amount_match = scanner.consume_token(_AMOUNT_PATTERN)
    amount, dice = int(amount_match[1]) if amount_match else 1, pool.notation
    if option_name == "d" and amount >= pool.dice_count:
        scanner.raise_syntax_error(
            t"There are too few dice to drop {amount}. To add a die, write `{dice}+d{amount}`.", start
        )
    if option_name == "d" and scanner.text[start] != "d":
        scanner.raise_syntax_error(
            t"'d{amount}' could drop dice or add a die. Write `{dice}dl{amount}` or `{dice}+d{amount}`.", start
        )
    option_name = {"k": "kh", "d": "dl"}.get(option_name, option_name)
    keep_count = amount if option_name[0] == "k" else pool.dice_count - amount
    if amount > pool.dice_count:
        verb = "keep" if option_name[0] == "k" else "drop"
        count_phrase = "is only 1 die" if pool.dice_count == 1 else f"are only {pool.dice_count} dice"
        scanner.raise_syntax_error(
            t"There {count_phrase}, too few to {verb} {amount}. Roll more, or {verb} fewer.", start
        )
    if keep_count == 0:
        scanner.raise_syntax_error(
            t"'{dice}{option_name}{amount}' leaves no dice. Keep at least one, as in `{dice}kh1`.", start
        )
    low, high = pool.low // pool.dice_count * keep_count, pool.high // pool.dice_count * keep_count
    return replace(
        pool,
        notation=f"{dice}{option_name}{amount}",
        keep_count=keep_count,
        keep_highest=option_name in ("kh", "dl"),
        low=low,
        high=high,
    )


def _parse_count_option(scanner: Scanner, pool: Pool, option_name: str, _start: int) -> Pool:
    """Parse the faces after `cs`, and return `pool` counting them as successes instead of summing its dice."""
    dice_count = pool.keep_count or pool.dice_count
    option_notation, faces = _parse_face_condition(
        scanner, pool, option_name, pool.low // dice_count, pool.high // dice_count
    )
    return replace(pool, notation=pool.notation + option_notation, success_faces=faces, low=0, high=dice_count)
