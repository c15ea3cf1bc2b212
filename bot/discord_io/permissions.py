"""Access policies for commands, buttons, menus and modals. A handler's decorator takes one and enforces it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bot.services.context import Context
from bot.ui.actions import ComponentEvent


class HandlerRequest(NamedTuple):
    """What a handler is called with: the `event` of a component, or the `options` of a command."""

    event: ComponentEvent | None
    options: dict[str, Any]


class AccessPolicy(NamedTuple):
    """Who may use a handler. `enforce` raises `Refusal` for anyone else, before the handler runs.

    A policy sees only the request. What depends on parsing its text, such as whom `/hp -4 Ogre` names, is decided by
    `character_lookup` and `visibility`, which the services cannot bypass.
    """

    enforce: Callable[[Context, HandlerRequest], object] | None
    is_gm_only: bool = False


ANYONE = AccessPolicy(None)


def limit_to_gm(action_description: str) -> AccessPolicy:
    """Return a policy that admits only a GM. `action_description` completes "Only a GM can ..."."""
    return AccessPolicy(lambda ctx, _request: ctx.require_gm(action_description), is_gm_only=True)


def limit_by_record(require_access: Callable[[Context, int], object]) -> AccessPolicy:
    """Return a policy for a component, which calls `require_access` with the id of the record that it acts on."""

    def enforce_access(ctx: Context, request: HandlerRequest) -> None:
        assert request.event
        require_access(ctx, request.event.record_id)

    return AccessPolicy(enforce_access)
