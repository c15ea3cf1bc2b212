"""Read and change the house rules and the GM role."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from bot.services import refreshes
from bot.services.context import Context
from bot.storage.queries import servers
from engine.errors import PermissionDeniedError, Refusal
from engine.rules.house_rules import HouseRules

SettingsScope = Literal["server", "channel", "parent"]


class SettingsView(NamedTuple):
    """The settings in force in a channel, and the scope that the command changed, if any."""

    house_rules: HouseRules
    overridden_names: set[str]
    gm_role: int | None
    changed_scope: SettingsScope | None = None


def load_settings(ctx: Context, changed_scope: SettingsScope | None = None) -> SettingsView:
    """Read the settings now in force in this channel. `changed_scope` is passed through to the result."""
    state = ctx.read_state()
    overridden_names = {name for layer in state.settings[1:] for name in servers.parse_settings(layer)}
    return SettingsView(ctx.load_house_rules(state), overridden_names, state.gm_role, changed_scope)


def update_settings(
    ctx: Context,
    new_values: Mapping[str, object],
    scope: SettingsScope,
    *,
    reset: bool,
    gm_role: int | None,
    clear_gm_role: bool,
) -> SettingsView:
    """Merge `new_values` into the settings of `scope` and set or clear the GM role. Return the settings in force.

    A value of None removes that setting. `reset` first discards the scope's values, except the game. With nothing to
    change, only read the settings. Raise `Refusal` if the caller may not make the change.
    """
    if not (new_values or reset or gm_role or clear_gm_role):
        return load_settings(ctx)
    ctx.require_gm("change the settings")
    if gm_role or clear_gm_role:
        _set_gm_role(ctx, gm_role, clear_gm_role, scope)
    location = ctx.location
    if new_values or reset:
        layer_index, channel_id = {
            "server": (0, None),
            "parent": (1, location.parent),
            "channel": (2, location.channel),
        }[scope]
        existing_values = servers.parse_settings(ctx.state.settings[layer_index])
        if reset:  # the game is stored with the rules, but only `/game use` changes it
            existing_values = {name: value for name, value in existing_values.items() if name == "game"}
        merged = {name: value for name, value in {**existing_values, **new_values}.items() if value is not None}
        servers.set_settings(ctx.db, ctx.server, channel_id, merged)
        refreshes.schedule_fight_card_refresh(ctx)
    return load_settings(ctx, "channel" if scope == "parent" and location.parent == location.channel else scope)


def _set_gm_role(ctx: Context, role_id: int | None, should_clear: bool, scope: SettingsScope) -> None:
    """Set or clear the GM role. Raise `Refusal` without Manage Server, for @everyone, or for conflicting options."""
    if not ctx.caller.manages_server:
        raise PermissionDeniedError(t"Only someone with Manage Server can set the GM role.")
    if role_id and should_clear:
        raise Refusal(t"Give `gm_role` or `no_gm_role`, not both.")
    if scope != "server":
        raise Refusal(t"The GM role is one for the whole server. Leave `scope` out.")
    if role_id == ctx.server:
        raise Refusal(t"The GM role cannot be @everyone: no roll would be hidden from anyone. Make a role for GMs.")
    servers.set_gm_role(ctx.db, ctx.server, role_id)


class HelpAudience(NamedTuple):
    """What `/help` needs to know about its caller."""

    house_rules: HouseRules
    is_in_server: bool
    is_gm: bool


def get_help_audience(ctx: Context) -> HelpAudience:
    """Return the caller's house rules and role, for `/help`."""
    return HelpAudience(ctx.house_rules, bool(ctx.caller.location), ctx.is_gm)
