"""Store a rejected command, so that a click on one of its suggestions can run it again."""

import logging
from typing import Any

import discord

from bot.discord_io.option_normalization import CommandOptions, find_first_text_option
from bot.discord_io.responder import Responder
from bot.services import suggestions
from bot.services.suggestions import PendingCommand
from bot.ui.reply import Reply, render_error
from bot.ui.suggestions import render_refusal_with_suggestions
from engine.errors import AmbiguousInputError, Refusal, ReportableError
from engine.parsing.suggestions import MAX_SUGGESTION_COUNT
from engine.text.normalization import normalize_name

log = logging.getLogger(__name__)

_MAX_IN_MEMORY_OFFERS = 1000


async def build_refusal_reply(responder: Responder, refusal: Refusal) -> Reply:
    """Return the reply for `refusal`, with a button per suggestion if it has any and the command can be stored."""
    if not responder.current_command:
        return render_error(refusal)
    command_name, options = responder.current_command
    option_name, suggestion_texts = _extract_suggestions(refusal, options)
    if not option_name or not suggestion_texts:
        return render_error(refusal)
    offer = PendingCommand(
        command_name, {name: _serialize_option(value) for name, value in options.items()}, option_name, suggestion_texts
    )
    try:
        await _save_offer(responder, offer)
    except Exception as error:  # the refusal itself still has to be sent
        if not isinstance(error, ReportableError):
            log.exception("Could not store the suggestions of /%s", command_name)
        return render_refusal_with_suggestions(refusal, suggestion_texts, draft_id=None)
    return render_refusal_with_suggestions(refusal, suggestion_texts, responder.caller.interaction)


async def claim_suggestion_offer(responder: Responder, draft_id: int) -> PendingCommand:
    """Remove and return the offer `draft_id`, so that only the first click gets it. Raise `Refusal` if it is gone."""
    if responder.caller.location:
        return await responder.write(lambda ctx: suggestions.claim_pending_command(ctx, draft_id))
    if offer := responder.interaction.client.offers.pop((responder.caller.user, draft_id), None):
        return offer
    raise Refusal(t"That has already been dealt with, or is too old. Run the command again if you need to.")


def build_retry_options(responder: Responder, offer: PendingCommand, suggestion: str) -> CommandOptions:
    """Return the options stored in `offer`, with `suggestion` in place of the rejected one."""
    return {name: _deserialize_option(responder, value) for name, value in offer.options.items()} | {
        offer.option: suggestion
    }


def _extract_suggestions(refusal: Refusal, options: CommandOptions) -> tuple[str | None, list[str]]:
    """Return the name of the option that `refusal` is about, or None, and the suggested values for it."""
    # the ambiguous part may be an option's whole value
    if isinstance(refusal, AmbiguousInputError) and not refusal.suggestions:
        for name, value in options.items():
            if isinstance(value, str) and normalize_name(value) == normalize_name(refusal.fragment):
                return name, list(refusal.replacements[:MAX_SUGGESTION_COUNT])
    option_name = refusal.option or find_first_text_option(options)
    return option_name if option_name in options else None, list(refusal.suggestions[:MAX_SUGGESTION_COUNT])


async def _save_offer(responder: Responder, offer: PendingCommand) -> None:
    """Store `offer` as a draft. Outside a server nothing is persisted, so hold it in memory until a restart."""
    if responder.caller.location:
        await responder.write(lambda ctx: suggestions.save_pending_command(ctx, offer))
        return
    offers = responder.interaction.client.offers
    offers[responder.caller.user, responder.caller.interaction] = offer
    if len(offers) > _MAX_IN_MEMORY_OFFERS:
        del offers[next(iter(offers))]


def _serialize_option(value: Any) -> Any:
    """Return an option's `value` in JSON form: an attachment or a user as a dict, and anything else unchanged."""
    if isinstance(value, discord.Attachment):
        return {"attachment": value.to_dict()}
    if isinstance(value, discord.User | discord.Member):
        user = {"id": value.id, "username": value.display_name, "bot": value.bot}
        return {"user": user | {"discriminator": "0", "avatar": None}}
    return value


def _deserialize_option(responder: Responder, value: Any) -> Any:
    """Rebuild the user or attachment that `_serialize_option` stored. Return any other `value` unchanged."""
    if not isinstance(value, dict):
        return value
    state = responder.interaction._state
    if "user" in value:
        return discord.User(data=value["user"], state=state)
    return discord.Attachment(data=value["attachment"], state=state)
