"""Award experience, and advance characters in level."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from bot.services import character_lookup, drafts, visibility
from bot.services.characters import sheets
from bot.services.characters.sheets import SheetUpdate, SheetView
from bot.services.context import Context
from bot.services.parties import membership
from bot.services.rolls import LabelledResult, SheetRoller
from bot.storage.queries import experience as experience_queries
from bot.storage.queries import sheet_changes
from bot.storage.queries.characters import Character
from engine.dice.rolling import RollBatch
from engine.errors import Refusal
from engine.gameplay.characters import experience
from engine.gameplay.characters.experience import XpShare
from engine.models.sheet import Sheet
from engine.parsing.commands.party import parse_xp
from engine.parsing.suggestions import parse_with_suggestions
from engine.rules.requests import XpRequest
from engine.text.normalization import quote_input

_MAX_LEVEL_UPS_PER_CLICK = 5  # Each one sends a message.


class XpRecipient(NamedTuple):
    """One character's share of an XP award."""

    sheet: Sheet  # after the award
    share: XpShare
    can_level_up: bool


class XpAward(NamedTuple):
    """An XP award, either proposed or applied. `id` is its draft id or its action id, respectively."""

    id: int
    total_xp: int
    banked_xp: int
    label: str
    recipients: list[XpRecipient]
    is_private: bool


class LevelAdvancement(NamedTuple):
    """The result of advancing a character by one level."""

    view: SheetView
    before: Sheet
    rolls: Sequence[LabelledResult[RollBatch]]
    is_private: bool


def preview_xp_award(ctx: Context, input_text: str) -> XpAward:
    """Parse `input_text`, store the award as a draft, and return its shares. A party's award includes its banked XP."""
    request, recipients = parse_with_suggestions(partial(_parse_xp_command, ctx), input_text)
    banked_xp_by_id = {} if request.character else experience_queries.load_banked_xp(ctx.db, ctx.location)
    total_xp = request.amount * (len(recipients) if request.is_per_character else 1) + sum(banked_xp_by_id.values())
    if not total_xp:
        raise Refusal(t"{quote_input(input_text)} comes to no XP, and the party has none banked.")
    body = {
        "total": total_xp,
        "banked": list(banked_xp_by_id),
        "label": request.label,
        "to": [character.id for character in recipients],
    }
    return _divide_xp_award(
        ctx, drafts.save_draft(ctx, body), total_xp, sum(banked_xp_by_id.values()), request.label, recipients
    )


def _parse_xp_command(ctx: Context, input_text: str) -> tuple[XpRequest, list[Character]]:
    """Return the request in `input_text` and its recipients: the named living character, or the whole party."""
    request = parse_xp(input_text, character_lookup.make_name_loader(ctx))
    if not request.character:
        return request, membership.load_party_for_gm(ctx, "award XP")
    character = character_lookup.get_acting_character(ctx, request.character)
    membership.require_alive(character)
    return request, [character]


def apply_xp_award(ctx: Context, draft_id: int) -> XpAward:
    """Apply the award in the draft `draft_id`.

    Raise `Refusal` if its recipients or banked XP are no longer available.
    """
    body = drafts.claim_draft(ctx, draft_id)
    recipients = character_lookup.load_characters_by_ids(ctx, body["to"])
    banked_xp_by_id = experience_queries.load_banked_xp(ctx.db, ctx.location)
    if (
        len([character for character in recipients if not character.dead]) < len(body["to"])
        or set(body["banked"]) - banked_xp_by_id.keys()
    ):
        raise Refusal(t"The party or its banked XP has changed since, so nothing was given. Use `/xp` again.")
    action_id = ctx.caller.interaction
    award = _divide_xp_award(
        ctx,
        action_id,
        body["total"],
        sum(banked_xp_by_id[entry_id] for entry_id in body["banked"]),
        body["label"],
        recipients,
    )
    sheets.save_sheets(
        ctx,
        [(character, recipient.sheet) for character, recipient in zip(recipients, award.recipients, strict=True)],
        action_id,
    )
    experience_queries.mark_xp_awarded(ctx.db, body["banked"], action_id)
    return award


def _divide_xp_award(
    ctx: Context, award_id: int, total_xp: int, banked_xp: int, label: str, recipients: list[Character]
) -> XpAward:
    """Return the award with `total_xp` divided among `recipients`, and their updated sheets. Nothing is saved."""
    pack, recipient_shares = ctx.pack, []
    for character, share in zip(
        recipients, experience.divide_xp(total_xp, [character.sheet for character in recipients], pack), strict=True
    ):
        sheet = character.sheet.replace_fields(xp=experience.get_xp(character.sheet, pack) + share.xp)
        recipient_shares.append(XpRecipient(sheet, share, experience.can_level_up(sheet, pack)))
    return XpAward(award_id, total_xp, banked_xp, label, recipient_shares, any(map(visibility.is_hidden, recipients)))


def advance_one_level_if_below(ctx: Context, character_id: int, level: int) -> list[LevelAdvancement]:
    """Advance the character by one level. Raise `Refusal` if it already has `level`, which its button displayed."""
    character = character_lookup.get_usable_character(ctx, character_id)
    if character.sheet.check_level >= level:
        raise Refusal(t"{character.name} is level {character.sheet.check_level} already.")
    return [_advance_one_level(ctx, character)]


def advance_levels_after_award(ctx: Context, award_id: int) -> list[LevelAdvancement]:
    """Advance by one level each of the caller's characters that the award `award_id` made eligible.

    Each advances once per award, and at most `_MAX_LEVEL_UPS_PER_CLICK` per call. Raise `Refusal` if there is none.
    """
    recipients = character_lookup.load_characters_by_ids(
        ctx, [change.character for change in sheet_changes.list_action_changes(ctx.db, ctx.server, award_id)]
    )
    eligible_characters = [
        character
        for character in reversed(recipients)
        if character.owner == ctx.user
        and visibility.can_use_character(ctx, character)
        and experience.can_level_up(character.sheet, ctx.pack)
        and not sheet_changes.has_changed_since(ctx.db, character.id, "level", award_id)
    ]
    if not eligible_characters:
        gm_hint = t" For a player's, tap it under their `/sheet show`." if ctx.is_gm else t""
        raise Refusal(t"None of your characters has a level to take from this award.{gm_hint}")
    return [_advance_one_level(ctx, character) for character in eligible_characters[:_MAX_LEVEL_UPS_PER_CLICK]]


def _advance_one_level(ctx: Context, character: Character) -> LevelAdvancement:
    """Advance `character` by one level, logging its rolls, and save the sheet under this interaction's id."""
    dice = SheetRoller.from_character(ctx, character)
    sheet = experience.advance_level(character.sheet, ctx.pack, dice)
    sheets.save_sheets(ctx, [(character, sheet)], ctx.caller.interaction)
    return LevelAdvancement(
        SheetView(character.id, sheet, ctx.house_rules), character.sheet, dice.results, visibility.is_hidden(character)
    )


def reset_class_overrides(ctx: Context, character_id: int, level: int) -> SheetUpdate:
    """Remove the manually entered numbers that reaching `level` would change, so that the class determines them."""
    character = character_lookup.get_usable_character(ctx, character_id)
    if character.sheet.level != level:
        raise Refusal(t"{character.name} is no longer level {level}. Take typed numbers out with `/sheet edit`.")
    return sheets.save_sheet(ctx, character, experience.remove_stat_overrides(character.sheet, ctx.pack))
