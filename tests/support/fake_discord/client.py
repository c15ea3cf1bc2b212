"""Simulate a user's actions, with the validation that Discord's own client applies.

With `wait=False`, an action returns before the bot responds.
"""

import asyncio
from contextlib import suppress
from typing import Any

from tests.support.fake_discord import payloads
from tests.support.fake_discord.limits import MAX_FILE_BYTES, get_length, walk_components
from tests.support.fake_discord.model import (
    ADMINISTRATOR,
    APP_ID,
    AUTOCOMPLETE,
    COMMAND,
    COMPONENT,
    GUILD_ID,
    MEMBER_PERMISSIONS,
    MODAL_SUBMIT,
    ClientValidationError,
    DiscordActor,
    FakeMessage,
    InteractionRecord,
)
from tests.support.fake_discord.payloads import generate_snowflake
from tests.support.fake_discord.rest import RestServer

DEFAULT_ACTOR = DiscordActor()
DEFERRED_RESPONSE_TIMEOUT_SECONDS = 60


class UserClient(RestServer):
    """The user's side of the fake Discord. An action that the real client forbids raises `ClientValidationError`."""

    # the bot's channel permissions, as sent in each interaction
    app_permissions = MEMBER_PERMISSIONS

    def delete_message(self, message: FakeMessage) -> None:
        """Delete `message` without notifying the bot."""
        del self.messages[message.data["id"]]

    def get_commands(self, guild: int | None = GUILD_ID) -> dict[str, tuple[dict, list[dict]]]:
        """Return the slash commands available in `guild`, by qualified name.

        Each is `(root command, path of nodes below it)`.
        """
        commands_by_name = {}

        def visit_node(root: dict, path: list[dict]) -> None:
            children = [option for option in (path or [root])[-1].get("options") or [] if option["type"] in (1, 2)]
            for child in children:
                visit_node(root, [*path, child])
            if not children:
                commands_by_name[" ".join(node["name"] for node in [root, *path])] = (root, path)

        for root in self.registered_commands.get(None, []) + self.registered_commands.get(guild, []):
            if root["type"] == 1:
                visit_node(root, [])
        return commands_by_name

    async def send_command(
        self,
        name: str,
        options: dict | None = None,
        /,
        *,
        actor: DiscordActor = DEFAULT_ACTOR,
        wait: bool = True,
        **keyword_options: Any,
    ) -> InteractionRecord:
        """Send the slash command `name` as `actor`.

        An option's value is a scalar, a `DiscordActor` (user), an id (role or channel) or `(filename, bytes)`
        (attachment). Pass an option that is named `actor` or `wait` in `options`.
        """
        return await self._send_interaction(
            COMMAND, self._build_command_data(name, {**(options or {}), **keyword_options}, actor), actor, None, wait
        )

    async def get_autocomplete_choices(
        self, name: str, option: str, query: str, /, *, actor: DiscordActor = DEFAULT_ACTOR, **other_options: Any
    ) -> list:
        """Return the autocomplete choices for `query` in `option` of the command `name`."""
        data = self._build_command_data(name, {**other_options, option: query}, actor, focused=option)
        return (await self._send_interaction(AUTOCOMPLETE, data, actor, None, True)).choices or []

    async def click_button(
        self, message: FakeMessage, label: str, *, actor: DiscordActor = DEFAULT_ACTOR, wait: bool = True
    ) -> InteractionRecord:
        """Click the enabled button `label` on `message` as `actor`."""
        button = self._get_enabled_button(message, label, actor)
        data = {"custom_id": button["custom_id"], "component_type": 2}
        return await self._send_interaction(COMPONENT, data, actor, message, wait)

    async def select_option(
        self, message: FakeMessage, label: str, *, actor: DiscordActor = DEFAULT_ACTOR, wait: bool = True
    ) -> InteractionRecord:
        """Select the option `label` as `actor`, in the first enabled menu of `message` that has it."""
        self._require_visible(message, actor)
        for menu in message.menus:
            for option in menu["options"]:
                if option["label"] == label and not menu.get("disabled"):
                    data = {"custom_id": menu["custom_id"], "component_type": 3, "values": [option["value"]]}
                    return await self._send_interaction(COMPONENT, data, actor, message, wait)
        raise ClientValidationError(f"no menu offers {label!r}")

    async def submit_modal(
        self, modal_reply: InteractionRecord, values: dict[str, str], *, wait: bool = True
    ) -> InteractionRecord:
        """Submit the modal of `modal_reply`. `values` sets text inputs by label, and the others keep their default."""
        if modal_reply.modal is None:
            raise ClientValidationError("no modal was shown")
        rows, unused_values = [], dict(values)
        for row in modal_reply.modal["components"]:
            if row["type"] == 10:
                continue
            text_input = row.get("component") or row["components"][0]
            if text_input["type"] != 4:
                raise NotImplementedError("only text inputs are supported in modals")
            value = unused_values.pop(row.get("label") or text_input.get("label"), text_input.get("value") or "")
            if (text_input.get("required", True) and not value) or get_length(value) > (
                text_input.get("max_length") or 4000
            ):
                raise ClientValidationError(f"bad length for {text_input['custom_id']}")
            submitted_input = {"type": 4, "custom_id": text_input["custom_id"], "value": value}
            rows.append(
                {"type": 18, "component": submitted_input}
                if row["type"] == 18
                else {"type": 1, "components": [submitted_input]}
            )
        if unused_values:
            raise ClientValidationError(f"no such modal fields: {list(unused_values)}")
        return await self.submit_components(modal_reply, rows, wait=wait)

    async def submit_components(
        self, opener: InteractionRecord, rows: list[dict], *, wait: bool = True
    ) -> InteractionRecord:
        """Submit the modal that `opener` opened, with `rows` as its components, whatever it asked for."""
        data = {"custom_id": opener.modal["custom_id"], "components": rows}
        return await self._send_interaction(MODAL_SUBMIT, data, opener.actor, opener.source, wait)

    def _require_visible(self, message: FakeMessage, actor: DiscordActor) -> None:
        if message.data["id"] not in self.messages or (message.ephemeral and message.owner != actor.id):
            raise ClientValidationError("the user cannot see that message")

    def _get_enabled_button(self, message: FakeMessage, label: str, actor: DiscordActor) -> dict:
        self._require_visible(message, actor)
        for component in walk_components(message.data["components"]):
            if component["type"] == 2 and component.get("label") == label and not component.get("disabled"):
                return component
        raise ClientValidationError(f"no enabled {label!r} among {message.button_labels}")

    def _build_command_data(self, name: str, values: dict, actor: DiscordActor, focused: str | None = None) -> dict:
        if name not in (available_commands := self.get_commands(actor.guild)):
            raise ClientValidationError(f"/{name} is not one of {sorted(available_commands)}")
        root, path = available_commands[name]
        if (0 if actor.guild else 1) not in (root.get("contexts") or (0, 1)):
            raise ClientValidationError(f"/{name} is not offered in this context")
        if actor.user_install and 1 not in (root.get("integration_types") or ()):
            raise ClientValidationError(f"/{name} is not user-installable")
        required_permissions = root.get("default_member_permissions")
        is_restricted = required_permissions is not None and actor.guild and not actor.permissions & ADMINISTRATOR
        if is_restricted and (int(required_permissions) == 0 or int(required_permissions) & ~actor.permissions):
            raise ClientValidationError(f"/{name} is hidden from this member")
        declared_options = {definition["name"]: definition for definition in (path or [root])[-1].get("options") or []}
        missing = [
            option_name
            for option_name, definition in declared_options.items()
            if definition.get("required") and option_name not in values and not focused
        ]
        if missing or values.keys() - declared_options.keys():
            raise ClientValidationError(f"/{name} takes {list(declared_options)}, got {list(values)}")
        options, resolved = [], {}
        for key, value in values.items():
            option = {"name": key, "type": declared_options[key]["type"]}
            if key == focused:
                options.append(option | {"value": value, "focused": True})
            else:
                options.append(
                    option | {"value": self._encode_option_value(declared_options[key], value, actor, resolved)}
                )
        for node in reversed(path):
            options = [{"name": node["name"], "type": node["type"], "options": options}]
        data = {"id": root["id"], "name": root["name"], "type": 1, "options": options, "resolved": resolved}
        return data | ({"guild_id": root["guild_id"]} if "guild_id" in root else {})

    def _encode_option_value(self, option: dict, value: Any, actor: DiscordActor, resolved: dict) -> Any:
        """Validate `value` for `option` and return its payload form.

        Any object that it refers to is added to `resolved`.
        """

        def add_resolved(category: str, object_id: object, data: dict) -> str:
            resolved.setdefault(category, {})[str(object_id)] = data
            return str(object_id)

        option_type = option["type"]
        if option_type in (6, 9) and isinstance(value, DiscordActor):
            if actor.guild:
                add_resolved(
                    "members",
                    value.id,
                    {key: field_value for key, field_value in payloads.build_member(value).items() if key != "user"},
                )
            return add_resolved("users", value.id, payloads.build_user(value.id, value.name))
        if option_type in (8, 9):
            return add_resolved("roles", value, payloads.build_role(value))
        if option_type == 7:
            return add_resolved(
                "channels",
                value,
                payloads.build_channel(DiscordActor(guild=actor.guild, channel=value))
                | {"permissions": str(MEMBER_PERMISSIONS)},
            )
        if option_type == 11:
            attachment = self._store_attachment(*value)
            return add_resolved("attachments", attachment["id"], attachment)
        is_valid = type(value) in {3: (str,), 4: (int,), 5: (bool,), 10: (int, float)}.get(option_type, ())
        if is_valid and option_type == 3:
            is_valid = option.get("min_length", 0) <= get_length(value) <= option.get("max_length", 6000)
        elif is_valid and option_type != 5:
            is_valid = option.get("min_value", 1 - 2**53) <= value <= option.get("max_value", 2**53 - 1)
        if not is_valid or (option.get("choices") and value not in [choice["value"] for choice in option["choices"]]):
            raise ClientValidationError(f"{value!r} is not valid for option {option['name']}")
        return value

    async def _send_interaction(
        self, interaction_type: int, data: dict, actor: DiscordActor, source: FakeMessage | None, wait: bool
    ) -> InteractionRecord:
        interaction_id = generate_snowflake(self._clock_skew_seconds)
        self._guild_id_by_channel[actor.channel_id] = actor.guild
        payload = {
            "id": interaction_id,
            "application_id": str(APP_ID),
            "type": interaction_type,
            "token": f"token{interaction_id}",
            "version": 1,
            "data": data,
            "channel": payloads.build_channel(actor),
            "channel_id": str(actor.channel_id),
            "locale": "en-US",
            "app_permissions": str(self.app_permissions),
            "entitlements": [],
            "attachment_size_limit": MAX_FILE_BYTES,
            "context": 0 if actor.guild else 1,
            "authorizing_integration_owners": {"1": str(actor.id)}
            if actor.user_install
            else {"0": str(actor.guild or 0)},
        }
        if actor.guild:
            guild = {"id": str(actor.guild), "locale": "en-US", "features": []}
            payload |= {
                "guild_id": str(actor.guild),
                "guild": guild,
                "member": payloads.build_member(actor),
                "guild_locale": "en-US",
            }
        else:
            payload["user"] = payloads.build_user(actor.id, actor.name)
        if source:
            payload["message"] = source.data
        reply = self._replies[payload["token"]] = InteractionRecord(payload, actor, source, self._get_monotonic_time())
        await self._gateway.dispatch(actor.guild, "INTERACTION_CREATE", payload)
        if wait:
            await self._wait_for_response(reply)
        return reply

    async def _wait_for_response(self, reply: InteractionRecord) -> None:
        for seconds in (self.ack_timeout_seconds, DEFERRED_RESPONSE_TIMEOUT_SECONDS):
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await reply.answered.wait()
                    return
            if reply.callback_type is None:
                raise TimeoutError(f"no response in {seconds} s")
        raise TimeoutError("deferred but never answered")
