"""Explain a command that fails because it names a monster that is not in the fight."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from bot.services import character_lookup
from bot.services.combat import loading
from bot.services.context import Context
from engine.errors import Refusal, UnknownNameError
from engine.gameplay.characters import gear
from engine.gameplay.combat.naming import find_absent_monster
from engine.messages import MessageSource
from engine.text.normalization import normalize_name, quote_input, truncate_text

_FILLER_WORDS = {"the", "on", "at", "to", "from", "and", "hp"}


@contextmanager
def explain_absent_foes(ctx: Context, input_text: str, no_fight_hint: MessageSource = t"") -> Iterator[None]:
    """Replace an unknown-words error with a clearer `Refusal` if `input_text` names a monster that is not in the fight.

    A parser knows only the names that are present, so it treats any other as a weapon, dice or an AC. `no_fight_hint`
    is appended if there is no fight.
    """
    try:
        yield
    except UnknownNameError as refusal:
        message = _build_absent_foe_message(ctx, input_text, refusal, no_fight_hint)
        if message is None:
            raise
        raise Refusal(message, suggestions=refusal.suggestions) from None


def _build_absent_foe_message(
    ctx: Context, input_text: str, refusal: UnknownNameError, no_fight_hint: MessageSource
) -> MessageSource | None:
    """Return the message for a monster in `input_text` that is in no fight here, or None if `refusal` is unrelated."""
    loaded, active_character = loading.find_active_fight(ctx), character_lookup.find_active_character(ctx)
    fight = loaded.fight if loaded else None
    monster_name = find_absent_monster(input_text, ctx.pack, fight, character_lookup.list_readable_names(ctx))
    weapons = gear.list_weapons(active_character.sheet, ctx.pack) if active_character else []
    if not monster_name or not _is_error_about_monster(refusal, monster_name):
        return None
    if any(monster_name in normalize_name(weapon.name) for weapon in weapons):  # such as a `troll slayer`
        return None
    if not fight:
        return (
            t"There is no fight here, so I know no {quote_input(monster_name)}. A GM starts one with `/fight`. "
            t"{no_fight_hint}"
        )
    foe_list = truncate_text(", ".join(dict.fromkeys(group.monster.name for group in fight.kinds)), 200)
    return t"This fight has no {quote_input(monster_name)}. Its foes are: {foe_list}. A GM adds more with `/fight`."


def _is_error_about_monster(refusal: UnknownNameError, monster_name: str) -> bool:
    """Return whether the words that `refusal` rejects refer to `monster_name`.

    Among other words that could be a label, such as `wolf bite`, the name is more likely part of that label.
    """
    unknown_words = set(re.findall(r"[^\W\d_]{2,}", normalize_name(refusal.fragment)))
    name_words = set(monster_name.split())
    can_be_label = any(f"# {refusal.fragment}" in normalize_name(suggestion) for suggestion in refusal.suggestions)
    return name_words == unknown_words - _FILLER_WORDS if can_be_label else not name_words.isdisjoint(unknown_words)
