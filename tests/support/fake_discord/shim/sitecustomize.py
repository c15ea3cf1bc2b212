"""Redirect discord.py to the fake Discord, and block non-loopback hosts. The bot loads this through `PYTHONPATH`.

It fails closed: this module puts the fake token into the environment, so a process that skips it (`python -I`, `-E` or
`-S`) has no token to log in with.
"""

import functools
import importlib.abc
import importlib.machinery
import ipaddress
import os
import sys


def require_loopback(host):
    """Raise `RuntimeError` unless `host` is `localhost` or a loopback address."""
    try:
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return
    except ValueError:
        pass
    raise RuntimeError(f"fake Discord: refusing non-loopback host {host!r}")


def _check_socket_event(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        if isinstance(args[1], tuple):
            require_loopback(args[1][0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname") and args[0]:
        require_loopback(args[0])


def _patch_discord(discord):
    import aiohttp
    import yarl

    origin = os.environ["FAKE_DISCORD_ORIGIN"]
    require_loopback(yarl.URL(origin).host)
    discord.http.Route.BASE = f"{origin}/api/v10"
    if discord.webhook.async_.Route is not discord.http.Route:
        raise RuntimeError("fake Discord: webhooks no longer share http.Route; update the shim")
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws{origin[4:]}/ws")
    discord.asset.Asset.BASE = f"{origin}/cdn"

    # The fake sends every guild at once, so there is no need to wait 2 s for more.
    discord.Client.__init__ = functools.partialmethod(discord.Client.__init__, guild_ready_timeout=0.05)

    # uvloop resolves names in C, which raises no audit event, so check in aiohttp too.
    original_connect = aiohttp.BaseConnector.connect

    def connect_to_loopback(self, req, *args, **kwargs):
        require_loopback(req.url.host)
        if req.proxy:
            require_loopback(req.proxy.host)
        return original_connect(self, req, *args, **kwargs)

    aiohttp.BaseConnector.connect = connect_to_loopback


class _DiscordImportHook(importlib.abc.MetaPathFinder):
    """An import hook that patches `discord` when the bot imports it, so that worker processes never import it."""

    def find_spec(self, name, path, target=None):
        """Return the spec of `discord` with a loader that patches it, or None for any other module."""
        if name != "discord":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name)
        if spec is None:
            raise ImportError("fake Discord: discord is not on sys.path")
        original_exec_module = spec.loader.exec_module

        def exec_module(module):
            original_exec_module(module)
            _patch_discord(module)

        spec.loader.exec_module = exec_module
        return spec


if "FAKE_DISCORD_ORIGIN" in os.environ:
    sys.addaudithook(_check_socket_event)
    sys.meta_path.insert(0, _DiscordImportHook())
    os.environ[os.environ["FAKE_DISCORD_TOKEN_VAR"]] = "fake-token"
