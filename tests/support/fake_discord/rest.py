"""The fake Discord's REST API: the routes that the bot calls, with Discord's validation."""

import asyncio
import fnmatch
import json
import time
from collections.abc import Callable, Sequence
from email.utils import formatdate
from typing import Any, NamedTuple

from aiohttp import web

from tests.support.fake_discord import limits, payloads
from tests.support.fake_discord.gateway import Gateway
from tests.support.fake_discord.limits import ACK_TIMEOUT_SECONDS, COMPONENTS_V2, MAX_FILE_BYTES, TOKEN_LIFETIME_SECONDS
from tests.support.fake_discord.model import (
    APP_ID,
    AUTOCOMPLETE,
    COMMAND,
    COMPONENT,
    EPHEMERAL,
    LOADING,
    MODAL_SUBMIT,
    SUPPRESS_EMBEDS,
    DiscordActor,
    FakeMessage,
    InteractionRecord,
)
from tests.support.fake_discord.payloads import generate_snowflake

VALID_CALLBACK_TYPES = {COMMAND: {4, 5, 9}, COMPONENT: {4, 5, 6, 7, 9}, AUTOCOMPLETE: {8}, MODAL_SUBMIT: {4, 5, 6, 7}}


class ApiError(Exception):
    """An error response of the API. It is recorded as a violation if `is_violation` is true."""

    def __init__(self, status: int, code: int, text: str, *, is_violation: bool = True) -> None:
        self.status, self.code, self.text, self.is_violation = status, code, text, is_violation


class InjectedFault(NamedTuple):
    """An error response for the next request that matches `pattern`."""

    pattern: str
    status: int
    code: int
    applied: bool  # whether the request takes effect before it fails


def _build_json_response(data: Any, status: int = 200, **headers: str) -> web.Response:
    # discord.py requires exactly this Content-Type (no charset), and a `Via` header to treat a 429 as a rate limit.
    headers = {"Content-Type": "application/json", "Via": "1.1 fake", **headers}
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)


def _require_no_violations(violations: list[str]) -> None:
    if violations:
        raise ApiError(400, 50035, "Invalid Form Body: " + "; ".join(violations))


async def _read_body(request: web.Request) -> tuple[Any, dict[str, bytes]]:
    if request.content_type != "multipart/form-data":
        return await request.json(), {}
    form = await request.post()
    files = {
        form_field.filename: form_field.file.read()
        for form_field in form.values()
        if isinstance(form_field, web.FileField)
    }
    if any(len(data) > MAX_FILE_BYTES for data in files.values()):
        raise ApiError(413, 40005, "Request entity too large")
    return json.loads(form["payload_json"]), files


class RestServer:
    """The HTTP server of the fake Discord, with its messages, registered commands and recorded violations."""

    def __init__(self, guilds: dict[int, Sequence[int]], shards: int, token_refused: bool) -> None:
        self.token_refused = token_refused
        self.edit_delay: Callable[[], float] | None = None  # seconds to delay each edit, to reorder edits
        self.registered_commands: dict[int | None, list[dict]] = {}  # scope -> commands; outlives restarts
        self.messages: dict[str, FakeMessage] = {}
        self.violations: list[str] = []
        self.sync_count = 0
        self.ack_timeout_seconds = ACK_TIMEOUT_SECONDS
        self.application = payloads.build_application()  # its settings in the developer portal
        self.session_start_limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        self.duplicate_ack_error_code = 40060  # for a second first response; Discord also uses 10062
        self.archived_thread_ids: set[int] = set()
        self._guild_id_by_channel: dict[int, int | None] = {}
        self._gateway, self._shard_count = Gateway(guilds, self.violations), shards
        self._replies: dict[str, InteractionRecord] = {}
        self._cdn: dict[str, bytes] = {}
        self._faults: list[InjectedFault] = []
        self._clock_skew_seconds = 0.0

    async def _start_server(self) -> None:
        app = web.Application(middlewares=[self._handle_request], client_max_size=25 << 20)
        api_prefix = "/api/v10"
        app.add_routes([
            web.get("/ws", self._gateway.handle_websocket),
            web.get("/cdn/{id}/{name}", self._handle_download),
            web.get(api_prefix + "/users/@me", self._handle_current_user),
            web.get(api_prefix + "/oauth2/applications/@me", self._handle_application_info),
            web.get(api_prefix + "/users/@me/guilds", self._handle_guild_list),
            web.post(api_prefix + "/users/@me/channels", self._handle_create_dm),
            web.get(api_prefix + "/gateway", self._handle_gateway_info),
            web.get(api_prefix + "/gateway/bot", self._handle_gateway_info),
            web.route("*", api_prefix + "/applications/{app}/commands", self._handle_commands),
            web.route("*", api_prefix + "/applications/{app}/guilds/{guild}/commands", self._handle_commands),
            web.post(api_prefix + "/interactions/{id}/{token}/callback", self._handle_callback),
            web.post(api_prefix + "/webhooks/{app}/{token}", self._handle_followup),
            web.route("*", api_prefix + "/webhooks/{app}/{token}/messages/{id}", self._handle_webhook_message),
            web.post(api_prefix + "/channels/{channel}/messages", self._handle_channel_send),
            web.route("*", api_prefix + "/channels/{channel}/messages/{id}", self._handle_channel_message),
        ])  # fmt: skip
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self._gateway.url = f"ws{self.origin[4:]}/ws"

    def _get_monotonic_time(self) -> float:
        return time.monotonic() + self._clock_skew_seconds

    def _store_attachment(self, filename: str, data: bytes) -> dict:
        attachment_id = generate_snowflake()
        self._cdn[attachment_id] = data
        url = f"{self.origin}/cdn/{attachment_id}/file"
        return {"id": attachment_id, "filename": filename, "size": len(data), "url": url, "proxy_url": url}

    @web.middleware
    async def _handle_request(self, request: web.Request, handler: Callable) -> web.StreamResponse:
        response = await self._run_handler(request, handler)
        if not response.prepared:
            response.headers["Date"] = formatdate(time.time() + self._clock_skew_seconds, usegmt=True)
        return response

    async def _run_handler(self, request: web.Request, handler: Callable) -> web.StreamResponse:
        """Run `handler` unless an injected fault matches `request`, and convert its errors to JSON responses."""
        request_line = f"{request.method} {request.path}"
        try:
            for fault in self._faults:
                if fnmatch.fnmatch(request_line, fault.pattern):
                    self._faults.remove(fault)
                    if fault.applied:
                        await handler(request)
                    if reply := self._replies.get(request.match_info.get("token")):
                        reply.has_injected_fault = True
                    return _build_json_response(
                        {"code": fault.code, "message": "injected", "retry_after": 0.1}, fault.status
                    )
            return await handler(request)
        except ApiError as error:
            if error.is_violation:
                self.violations.append(f"{error.code} {error.text}")
            return _build_json_response({"code": error.code, "message": error.text}, error.status)
        except web.HTTPNotFound, web.HTTPMethodNotAllowed:
            self.violations.append(f"unimplemented route {request_line}")
            return _build_json_response({"code": 0, "message": "unimplemented"}, 404)

    async def _handle_download(self, request: web.Request) -> web.Response:
        data = self._cdn.get(request.match_info["id"])
        return web.Response(body=data, status=404 if data is None else 200)

    async def _handle_current_user(self, _: web.Request) -> web.Response:
        if self.token_refused:
            return _build_json_response({"code": 0, "message": "401: Unauthorized"}, 401)
        return _build_json_response(payloads.build_user(APP_ID, "bot"))

    async def _handle_application_info(self, _: web.Request) -> web.Response:
        return _build_json_response(self.application)

    async def _handle_guild_list(self, request: web.Request) -> web.Response:
        after, before = int(request.query.get("after", 0)), int(request.query.get("before", 2**64))
        guild_ids = sorted(guild_id for guild_id in self._gateway.guilds if after < guild_id < before)[
            : int(request.query.get("limit", 200))
        ]
        return _build_json_response([{"id": str(guild_id), "name": f"guild-{guild_id}"} for guild_id in guild_ids])

    async def _handle_create_dm(self, request: web.Request) -> web.Response:
        return _build_json_response(
            payloads.build_channel(DiscordActor(int((await request.json())["recipient_id"]), guild=None))
        )

    async def _handle_gateway_info(self, _: web.Request) -> web.Response:
        return _build_json_response(
            {"url": self._gateway.url, "shards": self._shard_count, "session_start_limit": self.session_start_limit}
        )

    def _require_bot_in_guild(self, guild: int | None) -> None:
        if guild and guild not in self._gateway.guilds:
            raise ApiError(403, 50001, "Missing Access", is_violation=False)

    def _require_unarchived(self, channel: int | str) -> None:
        if int(channel) in self.archived_thread_ids:
            raise ApiError(400, 50083, "Thread is archived", is_violation=False)

    async def _handle_commands(self, request: web.Request) -> web.Response:
        guild = int(request.match_info.get("guild", 0)) or None
        self._require_bot_in_guild(guild)
        if request.method == "PUT":
            tree, _ = await _read_body(request)
            _require_no_violations(limits.list_command_violations(tree))
            supported_types = {
                int(integration_type) for integration_type in self.application["integration_types_config"]
            }
            _require_no_violations(
                [
                    f"{command['name']}: integration type"
                    for command in tree
                    if {*(command.get("integration_types") or ())} - supported_types
                ]
            )
            extra_fields = {"application_id": str(APP_ID)} | ({"guild_id": str(guild)} if guild else {})
            self.registered_commands[guild] = [
                {"type": 1, "description": "", **command, **extra_fields, "id": generate_snowflake()}
                for command in tree
            ]
            self.sync_count += 1
        elif request.method != "GET":
            raise web.HTTPNotFound
        return _build_json_response(self.registered_commands.get(guild, []))

    def _create_message(
        self, channel: int, owner: int | None, body: dict, files: dict, loading: bool = False
    ) -> FakeMessage:
        self._require_unarchived(channel)
        flags = (body.get("flags") or 0) & EPHEMERAL | (LOADING if loading else 0)
        message = FakeMessage(payloads.build_empty_message(channel, flags), owner)
        if not loading:
            self._edit_message(message, body, files)
        self.messages[message.data["id"]] = message
        return message

    async def _wait_for_edit_delay(self) -> None:
        if self.edit_delay:
            await asyncio.sleep(self.edit_delay())

    def _edit_message(self, message: FakeMessage, body: dict, files: dict[str, bytes]) -> None:
        self._require_unarchived(message.data["channel_id"])
        new_data = dict(message.data)
        if body.get("flags") is not None:  # SUPPRESS_EMBEDS can be cleared again, but COMPONENTS_V2 cannot
            new_data["flags"] = new_data["flags"] & ~SUPPRESS_EMBEDS | body["flags"] & (SUPPRESS_EMBEDS | COMPONENTS_V2)
        for key, empty in (("content", ""), ("embeds", []), ("components", [])):
            if key in body:
                new_data[key] = body[key] or empty
        new_data["flags"] &= ~LOADING  # an edit cannot change who sees a message
        if "attachments" in body:
            retained_ids = {str(attachment["id"]) for attachment in body["attachments"] or []}
            new_data["attachments"] = [
                attachment for attachment in new_data["attachments"] if attachment["id"] in retained_ids
            ]
        new_data["attachments"] = new_data["attachments"] + [self._store_attachment(*item) for item in files.items()]
        _require_no_violations(limits.list_message_violations(new_data))
        message.data, message.allowed_mentions = new_data, body.get("allowed_mentions")
        message.files = {
            attachment["filename"]: (message.files | files)[attachment["filename"]]
            for attachment in new_data["attachments"]
        }

    async def _handle_callback(self, request: web.Request) -> web.Response:
        body, files = await _read_body(request)
        reply, received_at = self._replies.get(request.match_info["token"]), self._get_monotonic_time()
        if reply and reply.callback_type:
            status = 400 if self.duplicate_ack_error_code == 40060 else 404
            raise ApiError(
                status, self.duplicate_ack_error_code, "Already acknowledged", is_violation=not reply.has_injected_fault
            )
        if reply is None or received_at - reply.sent_at > self.ack_timeout_seconds:
            raise ApiError(404, 10062, "Unknown interaction")
        callback_type, data = body["type"], body.get("data") or {}
        if callback_type not in VALID_CALLBACK_TYPES[reply.payload["type"]] or (
            callback_type in (6, 7) and not reply.source
        ):
            _require_no_violations([f"callback type {callback_type} is not valid here"])
        if callback_type in (4, 5):
            reply.message = self._create_message(
                reply.actor.channel_id, reply.actor.id, data, files, loading=callback_type == 5
            )
        elif callback_type in (6, 7):
            if callback_type == 7:
                await self._wait_for_edit_delay()
                self._edit_message(reply.source, data, files)
            reply.message = reply.source
        elif callback_type == 8:
            _require_no_violations(limits.list_choice_violations(data))
            reply.choices = data["choices"]
        else:
            _require_no_violations(limits.list_modal_violations(data))
            reply.modal = data
        reply.callback_type, reply.ack_seconds = callback_type, received_at - reply.sent_at
        if callback_type != 5:
            reply.answered.set()
        result: dict = {"interaction": {"id": reply.payload["id"], "type": reply.payload["type"]}}
        if reply.message:
            result["interaction"] |= {
                "response_message_id": reply.message.data["id"],
                "response_message_loading": callback_type == 5,
                "response_message_ephemeral": reply.message.ephemeral,
            }
        if callback_type in (4, 7):
            result["resource"] = {"type": callback_type, "message": reply.message.data}
        return _build_json_response(result)

    def _get_webhook_interaction(self, request: web.Request) -> InteractionRecord:
        """Return the interaction of the token in `request`. Raise `ApiError` if it is unacknowledged or has expired."""
        reply = self._replies.get(request.match_info["token"])
        if reply is None or reply.callback_type is None:
            raise ApiError(404, 10015, "Unknown Webhook", is_violation=not (reply and reply.has_injected_fault))
        if self._get_monotonic_time() - reply.sent_at > TOKEN_LIFETIME_SECONDS:
            raise ApiError(401, 50027, "Invalid Webhook Token")
        return reply

    async def _handle_followup(self, request: web.Request) -> web.Response:
        body, files = await _read_body(request)
        reply = self._get_webhook_interaction(request)
        if (message := reply.message) and message.data["flags"] & LOADING:
            self._edit_message(message, body, files)
        elif "0" not in reply.payload["authorizing_integration_owners"] and len(reply.followups) >= 5:
            raise ApiError(400, 40094, "Maximum number of follow up messages")
        else:
            reply.followups.append(message := self._create_message(reply.actor.channel_id, reply.actor.id, body, files))
        reply.answered.set()
        return _build_json_response(message.data)

    async def _handle_message_request(self, request: web.Request, message: FakeMessage | None) -> web.Response:
        """Fetch, edit or delete `message`, according to the HTTP method of `request`."""
        edit = await _read_body(request) if request.method == "PATCH" else None
        if edit:
            await self._wait_for_edit_delay()
        if message is None or message.data["id"] not in self.messages:
            raise ApiError(404, 10008, "Unknown Message", is_violation="token" in request.match_info)
        if request.method == "DELETE":
            del self.messages[message.data["id"]]
            return web.Response(status=204)
        if edit:
            self._edit_message(message, *edit)
        return _build_json_response(message.data)

    async def _handle_webhook_message(self, request: web.Request) -> web.Response:
        reply, message_id = self._get_webhook_interaction(request), request.match_info["id"]
        messages_by_id = {message.data["id"]: message for message in [reply.message, *reply.followups] if message} | {
            "@original": reply.message
        }
        response = await self._handle_message_request(request, messages_by_id.get(message_id))
        if request.method == "PATCH":
            reply.answered.set()
        return response

    async def _handle_channel_send(self, request: web.Request) -> web.Response:
        channel, (body, files) = int(request.match_info["channel"]), await _read_body(request)
        self._require_bot_in_guild(self._guild_id_by_channel.get(channel))
        return _build_json_response(self._create_message(channel, None, body, files).data)

    async def _handle_channel_message(self, request: web.Request) -> web.Response:
        self._require_bot_in_guild(self._guild_id_by_channel.get(int(request.match_info["channel"])))
        message = self.messages.get(request.match_info["id"])
        public_message = message if message and not message.ephemeral else None
        return await self._handle_message_request(request, public_message)
