"""What happens around every handler, from the interaction's arrival to its response. Every error becomes a reply."""

import logging
from collections.abc import Awaitable, Callable

from discord import app_commands

from bot.discord_io.menus import paginate_long_menu
from bot.discord_io.responder import Interaction, Responder
from bot.discord_io.suggestions import build_refusal_reply
from bot.storage.database import DatabaseUnavailableError
from bot.storage.queries.rolls import DuplicateInteractionError
from bot.ui.reply import Modal, Reply
from engine.errors import OutageError, Refusal

type HandlerResponse = Reply | Modal | None

log = logging.getLogger(__name__)

_RESTARTING_MESSAGE = t"I'm restarting, so nothing was saved or rolled. Try again in a few seconds."
_PARTLY_SAVED_MESSAGE = (
    t"I lost my database partway through that. Look at the card or `/log recent` before you try again."
)
_INTERNAL_ERROR_MESSAGE = (
    t"Something went wrong on my side, and it is in the host's log. "
    t"Anything that was rolled is in `/log recent`, so look there before you try again."
)


async def handle_interaction(
    interaction: Interaction, handler_name: str, run_handler: Callable[[Responder], Awaitable[HandlerResponse]]
) -> None:
    """Await `run_handler`, send its response or its error, and refresh the live messages that changed.

    A duplicate or expired interaction is dropped. `handler_name` is for the log.
    """
    client, tracker = interaction.client, interaction.client.interaction_tracker
    if not tracker.register_interaction(interaction.id):
        return
    responder = Responder(interaction)
    tracker.in_flight_count += 1
    try:
        if await responder.is_expired():
            log.warning("Dropped interaction %d, which arrived too late to be answered", interaction.id)
            return
        if tracker.is_stopping:
            raise OutageError(_RESTARTING_MESSAGE)
        client.jobs.record_usage(responder.caller)
        client.deadline_timer.sync_clock(responder.caller.time)
        if response := await run_handler(responder):
            if isinstance(response, Reply) and response.menus:
                await paginate_long_menu(responder, response)
            await responder.send_response(response)
        if responder.pending_refreshes:
            await client.refresh_messages(responder.caller, responder.pending_refreshes, responder)
    except DuplicateInteractionError:
        log.info("Interaction %d had been handled already. Is a second bot running?", interaction.id)
    except DatabaseUnavailableError as error:
        await responder.send_error(OutageError(_PARTLY_SAVED_MESSAGE) if responder.has_committed else error)
    except OutageError as error:
        await responder.send_error(error)
    except Refusal as refusal:
        await responder.send_response(await build_refusal_reply(responder, refusal))
    except Exception:
        log.exception("%s failed in server %s", handler_name, interaction.guild_id)
        await responder.send_error(OutageError(_INTERNAL_ERROR_MESSAGE))
    finally:
        await responder.close()
        tracker.in_flight_count -= 1


async def on_command_error(interaction: Interaction, error: app_commands.AppCommandError) -> None:
    """Report an error raised before a handler starts, as for a command that Discord still lists after an upgrade."""
    log.warning("Could not start a command: %s", error)
    await Responder(interaction).send_error(
        OutageError(t"I could not read that command. Restart Discord and try it again.")
    )
