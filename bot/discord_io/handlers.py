"""Decorators that turn a cog's method into a Discord callback, one for each shape of handler.

Each takes an `AccessPolicy` and enforces it before the method runs. Most methods are synchronous: they take a `Context`
and return a value, which the decorator's `render` function, from `bot.ui`, turns into a reply after the commit.
"""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, Protocol

from discord import app_commands
from discord.ext import commands

from bot.discord_io.live_message import LiveMessage
from bot.discord_io.modals import handle_modal_submission
from bot.discord_io.option_normalization import CommandOptions, normalize_options
from bot.discord_io.permissions import AccessPolicy, HandlerRequest
from bot.discord_io.pipeline import HandlerResponse, handle_interaction
from bot.discord_io.responder import Interaction, Responder
from bot.services.context import Context
from bot.services.drafts import DraftBody
from bot.ui.actions import Action, ComponentEvent
from bot.ui.reply import Reply

type InteractionCallback[C, **P] = Callable[Concatenate[C, Interaction, P], Coroutine[Any, Any, None]]
type SyncDecorator[C, **P, T] = Callable[[Callable[Concatenate[C, Context, P], T]], InteractionCallback[C, P]]
type _Runner = Callable[[Any, Responder, HandlerRequest], Awaitable[HandlerResponse]]


class CardCog(Protocol):
    """A cog whose buttons are on a live message."""

    live_message: LiveMessage


def write_handler[C, **P, T](policy: AccessPolicy, render: Callable[[T], HandlerResponse]) -> SyncDecorator[C, P, T]:
    """Return a decorator for a synchronous method that runs in a write transaction."""

    def decorate(method: Callable[Concatenate[C, Context, P], T]) -> InteractionCallback[C, P]:
        async def run_write(cog: C, responder: Responder, request: HandlerRequest) -> HandlerResponse:
            return render(await responder.write(partial(_call_with_policy, policy, method, cog, request)))

        return _build_callback(policy, method, run_write)

    return decorate


def read_handler[C, **P, T](policy: AccessPolicy, render: Callable[[T], HandlerResponse]) -> SyncDecorator[C, P, T]:
    """Return a decorator for a synchronous, read-only method. It and `render` both run off the event loop."""

    def decorate(method: Callable[Concatenate[C, Context, P], T]) -> InteractionCallback[C, P]:
        async def run_read(cog: C, responder: Responder, request: HandlerRequest) -> HandlerResponse:
            return await responder.read(lambda ctx: render(_call_with_policy(policy, method, cog, request, ctx)))

        return _build_callback(policy, method, run_read)

    return decorate


def worker_handler[C, **P, T](
    policy: AccessPolicy, render: Callable[[T], Reply], is_heavy: Callable[[T], bool]
) -> SyncDecorator[C, P, T]:
    """Return a decorator for a read-only method whose result may be slow to render.

    If `is_heavy` is true of the result, `render` runs in a worker process, so both must be picklable.
    """

    def decorate(method: Callable[Concatenate[C, Context, P], T]) -> InteractionCallback[C, P]:
        async def run_job(cog: C, responder: Responder, request: HandlerRequest) -> Reply:
            result = await responder.read(partial(_call_with_policy, policy, method, cog, request))
            needs_worker = await responder.compute(partial(is_heavy, result))
            return await responder.compute(partial(render, result), heavy=needs_worker)

        return _build_callback(policy, method, run_job)

    return decorate


def card_handler[C: CardCog, T](
    policy: AccessPolicy, render: Callable[[T], Reply | None], is_secret: Callable[[T], bool] = lambda _: False
) -> SyncDecorator[C, [ComponentEvent], T]:
    """Return a decorator for a button on the cog's live message, which is redrawn after the method's commit.

    `render` returns anything else that is to be sent. If `is_secret` is true of the result, nothing is redrawn.
    """

    def decorate(method: Callable[[C, Context, ComponentEvent], T]) -> InteractionCallback[C, [ComponentEvent]]:
        async def run_click(cog: C, responder: Responder, request: HandlerRequest) -> Reply | None:
            assert request.event
            operation = partial(_call_with_policy, policy, method, cog, request)
            return await cog.live_message.handle_click(responder, request.event.record_id, operation, render, is_secret)

        return _build_callback(policy, method, run_click)

    return decorate


def modal_handler[C](
    policy: AccessPolicy,
) -> Callable[
    [Callable[[C, Responder, ComponentEvent, DraftBody], Awaitable[Reply]]], InteractionCallback[C, [ComponentEvent]]
]:
    """Return a decorator for an async method that handles a submitted modal, given its draft's metadata.

    If the method fails, the submitted text is kept, with a button that reopens the modal.
    """

    def decorate(
        method: Callable[[C, Responder, ComponentEvent, DraftBody], Awaitable[Reply]],
    ) -> InteractionCallback[C, [ComponentEvent]]:
        async def run_submission(cog: C, responder: Responder, request: HandlerRequest) -> Reply:
            assert request.event
            await _enforce_policy(policy, responder, request)
            submit = partial(method, cog, responder, request.event)
            return await handle_modal_submission(responder, request.event, submit)

        return _build_callback(policy, method, run_submission)

    return decorate


def async_handler[C, **P](
    policy: AccessPolicy,
) -> Callable[[Callable[Concatenate[C, Responder, P], Awaitable[HandlerResponse]]], InteractionCallback[C, P]]:
    """Return a decorator for an async method of several steps, which takes a `Responder` and returns its response."""

    def decorate(
        method: Callable[Concatenate[C, Responder, P], Awaitable[HandlerResponse]],
    ) -> InteractionCallback[C, P]:
        async def run_steps(cog: C, responder: Responder, request: HandlerRequest) -> HandlerResponse:
            await _enforce_policy(policy, responder, request)
            return await _call_method(method, cog, responder, request)

        return _build_callback(policy, method, run_steps)

    return decorate


def component_handler[F: Callable[..., Any]](action: Action) -> Callable[[F], F]:
    """Return a decorator that registers a method for the buttons, menus and modals with `action`.

    The method receives the `ComponentEvent`.
    """
    return commands.Cog.listener(f"on_action_{action}")


def invoke_command(
    command: app_commands.Command[Any, ..., Any], responder: Responder, options: CommandOptions
) -> Awaitable[HandlerResponse]:
    """Run the slash `command` with `options` while handling a component interaction, and return its response."""
    return _run_command(vars(command.callback)["runner"], command.binding, command.qualified_name, options, responder)


def _build_callback(policy: AccessPolicy, method: Callable[..., Any], runner: _Runner) -> InteractionCallback[Any, ...]:
    """Return the discord.py callback that runs `runner` through `handle_interaction`, with `method`'s signature."""

    @wraps(method)  # discord.py reads a command's options from the method's signature
    async def run_callback(
        cog: Any, interaction: Interaction, event: ComponentEvent | None = None, /, **options: Any
    ) -> None:
        def run_handler(responder: Responder) -> Awaitable[HandlerResponse]:
            if interaction.command:
                return _run_command(runner, cog, interaction.command.qualified_name, options, responder)
            return runner(cog, responder, HandlerRequest(event, {}))

        await handle_interaction(interaction, method.__qualname__, run_handler)

    vars(run_callback).update(policy=policy, runner=runner)
    return run_callback


async def _run_command(
    runner: _Runner, cog: Any, command_name: str, options: CommandOptions, responder: Responder
) -> HandlerResponse:
    """Normalize `options`, record the command on `responder` for any suggestion retry, and await `runner`."""
    options = await normalize_options(responder, command_name, options)
    responder.current_command = command_name, options
    return await runner(cog, responder, HandlerRequest(None, options))


async def _enforce_policy(policy: AccessPolicy, responder: Responder, request: HandlerRequest) -> None:
    """Enforce `policy` on `request` in a read job of its own, unless the policy admits anyone."""
    if enforce := policy.enforce:
        await responder.read(lambda ctx: enforce(ctx, request))


def _call_with_policy[T](
    policy: AccessPolicy, method: Callable[..., T], cog: Any, request: HandlerRequest, ctx: Context
) -> T:
    """Enforce `policy` and call `method`, in one transaction."""
    if policy.enforce:
        policy.enforce(ctx, request)
    return _call_method(method, cog, ctx, request)


def _call_method[T](method: Callable[..., T], cog: Any, context: Context | Responder, request: HandlerRequest) -> T:
    """Call `method` with the component event of `request`, or else with its options as keyword arguments."""
    return method(cog, context, request.event) if request.event else method(cog, context, **request.options)
