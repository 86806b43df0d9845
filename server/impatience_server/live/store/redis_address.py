"""Turns a Redis URL into connections: to one server, a master that Sentinels name, or a cluster's member."""

import asyncio
import re
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from redis.asyncio import ConnectionPool, Redis, Sentinel
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from impatience_server.live.store.contract import StoreDown

TIMEOUT_S = 2.0
CONNECTIONS = 16

Member = tuple[str, int]  # a host and a port

_SENTINEL = re.compile(r"(rediss?)\+sentinel://(?:(.*)@)?([^/@]+)/([^/?]+)(/\d+)?(\?.*)?")
_SETTINGS = (
    "db", "username", "password", "sentinel_password",
    "ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_cert_reqs", "ssl_check_hostname",
)  # fmt: skip


def _without_secrets(url: str) -> str:
    return re.sub(r"^([\w+]+://)?.*@", r"\1", re.sub(r"\?\w+=[^@]*$", "", url)).partition("?")[0]


def _options() -> dict[str, Any]:
    # A silent retry would run a script twice. Callers retry instead, having looked at what is stored.
    timeouts = {"socket_timeout": TIMEOUT_S, "socket_connect_timeout": TIMEOUT_S}
    return {**timeouts, "retry": Retry(NoBackoff(), 0), "protocol": 2}


class RedisAddress:
    def __init__(self, url: str) -> None:
        self.shown = _without_secrets(url)
        self._url = url
        self._sentinel: Sentinel | None = None
        try:
            if unknown := parse_qs(urlsplit(url.replace("[", "").replace("]", "")).query).keys() - set(
                _SETTINGS
            ):
                raise StoreDown(
                    f"A Redis URL has no setting {min(unknown)}. It may have: {', '.join(_SETTINGS)}."
                )
            if found := _SENTINEL.fullmatch(url):
                scheme, login, hosts, name, database, query = (part or "" for part in found.groups())
                self._master = unquote(name)
                self._login: dict[str, Any] = dict(parse_url(f"{scheme}://{login}@master{database}{query}"))
                self._login["ssl"] = self._login.pop("connection_class", None) is not None
                del self._login["host"]
                own = {key: value for key, value in self._login.items() if key.startswith("ssl")}
                own["password"] = self._login.pop("sentinel_password", None)
                pairs = [host.rpartition(":") for host in hosts.split(",")]
                sentinels = [(host.strip("[]"), int(port)) for host, _, port in pairs]
                self._sentinel = Sentinel(sentinels, sentinel_kwargs=_options() | own)
            else:
                self.pool().make_connection()  # type: ignore[no-untyped-call]
        except (ValueError, TypeError, RedisError):
            raise StoreDown(
                f"{self.shown} is not a Redis URL. One looks like redis://host:6379, rediss://:password@host"
                " or redis+sentinel://host:26379,host:26379/master."
            ) from None

    def pool(self, member: Member | None = None) -> ConnectionPool:
        """To where the URL leads, or with its settings to a cluster's member."""
        if self._sentinel:
            master = self._sentinel.master_for(self._master, **_options(), **self._login)
            pool: ConnectionPool = master.connection_pool
            return pool
        settings: dict[str, Any] = {**parse_url(self._url), **_options()}
        if member:
            settings["host"], settings["port"] = member
        return ConnectionPool(**settings)

    async def may_be_deposed(self, run_id: str, missing_s: float) -> bool:
        """Returns whether Sentinels may be replacing the master with this run id, or may have done so.

        A promotion takes the votes of most Sentinels. One that is cut off from so many cannot rule it out.
        """
        if not self._sentinel:
            return False

        async def ask(sentinel: Redis) -> tuple[Any, Any]:
            async with asyncio.timeout(TIMEOUT_S / 4):
                master = await sentinel.sentinel_master(self._master)
                return master, await sentinel.sentinel_sentinels(self._master)

        answers = await asyncio.gather(*map(ask, self._sentinel.sentinels), return_exceptions=True)
        views = [answer for answer in answers if not isinstance(answer, BaseException)]
        if any("failover_in_progress" in master["flags"] for master, _ in views):
            return True
        newest = max((master["config-epoch"] for master, _ in views), default=0)
        for master, peers in views:
            unheard = sum(peer["last-ok-ping-reply"] >= (missing_s - 1) * 1000 for peer in peers)
            is_cut_off = unheard > (len(peers) + 1) / 2
            if master["config-epoch"] == newest and master["runid"] == run_id and not is_cut_off:
                return False
        return True

    async def close(self) -> None:
        for sentinel in self._sentinel.sentinels if self._sentinel else ():
            await sentinel.aclose()
