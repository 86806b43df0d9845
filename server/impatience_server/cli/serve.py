"""`impatience-server serve`: its flags."""

import ipaddress
import re
import socket
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from impatience_protocol.errors import Code, Refused
from impatience_protocol.invites import DEFAULT_PORT, web_url
from impatience_server.cli.locations import DatabaseOption, DataDirOption, RedisOption
from impatience_server.cli.logs import LogFormat
from impatience_server.cli.running import Plan, run_node
from impatience_server.cli.text_files import read_text
from impatience_server.cli.word_list import read_words
from impatience_server.cli.workers import run_workers
from impatience_server.data import Locations
from impatience_server.limits import Limits
from impatience_server.live.store.contract import EVERY_REPLICA


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


def _port(given: str) -> int:
    if given.startswith("tcp://"):  # Kubernetes sets IMPATIENCE_PORT so, for a service called impatience
        typer.echo(
            f"IMPATIENCE_PORT holds a Kubernetes service's address, so port {DEFAULT_PORT} is used.", err=True
        )
        return DEFAULT_PORT
    if not (re.fullmatch("[0-9]{1,5}", given.strip()) and int(given) <= 65535):
        raise typer.BadParameter("A port is a whole number from 0 to 65535.", param_hint="--port")
    return int(given)


def serve(
    host: Annotated[
        str, typer.Option(envvar="IMPATIENCE_HOST", help="0.0.0.0 lets others in.")
    ] = "127.0.0.1",
    port: Annotated[
        str, typer.Option(envvar="IMPATIENCE_PORT", metavar="N", help="0 picks a free one.")
    ] = str(DEFAULT_PORT),
    redis: RedisOption = None,
    database: DatabaseOption = None,
    data_dir: DataDirOption = None,
    replicas: Annotated[
        int | None,
        typer.Option(
            envvar="IMPATIENCE_REPLICAS",
            min=0,
            max=16,
            help="Answer only once so many of Redis's replicas have a write.",
            show_default="all that it has",
        ),
    ] = None,
    public_url: Annotated[
        str | None,
        typer.Option(envvar="IMPATIENCE_PUBLIC_URL", metavar="URL", help="The address to put in invites."),
    ] = None,
    limits: Annotated[
        Switch, typer.Option(envvar="IMPATIENCE_LIMITS", help="off lifts rate limits, holds and caps.")
    ] = Switch.ON,
    limit: Annotated[
        list[str] | None,
        typer.Option(envvar="IMPATIENCE_LIMIT", metavar="NAME=N", help="Change one limit. May be repeated."),
    ] = None,
    words: Annotated[
        Path | None,
        typer.Option(envvar="IMPATIENCE_WORDS", metavar="FILE", help="Words that players may not write."),
    ] = None,
    about: Annotated[
        Path | None,
        typer.Option(envvar="IMPATIENCE_ABOUT", metavar="FILE", help="Text for the /about page."),
    ] = None,
    trusted_proxy: Annotated[
        list[str] | None,
        typer.Option(
            envvar="IMPATIENCE_TRUSTED_PROXY",
            metavar="CIDR",
            help="Believe X-Forwarded-For from this network.",
        ),
    ] = None,
    workers: Annotated[
        int, typer.Option(envvar="IMPATIENCE_WORKERS", min=1, max=256, help="Nodes to run. More need Redis.")
    ] = 1,
    log_format: Annotated[
        LogFormat, typer.Option(envvar="IMPATIENCE_LOG_FORMAT", help="json writes one object a line.")
    ] = LogFormat.TEXT,
    exit_with_stdin: Annotated[bool, typer.Option("--exit-with-stdin", hidden=True)] = False,
) -> None:
    """Run a server."""
    chosen = Limits().lifted() if limits is Switch.OFF else Limits()
    for setting in limit or ():
        name, _, value = setting.partition("=")
        chosen = chosen.changed(name, value)
    if words:
        chosen = replace(chosen, words=read_words(words))
    try:
        proxies = [ipaddress.ip_network(network, strict=False) for network in trusted_proxy or ()]
    except ValueError as error:
        raise Refused(Code.MALFORMED, f"Bad --trusted-proxy: {error}.") from None
    site = web_url(public_url) if public_url else None
    if replicas and not redis:
        raise Refused(Code.MALFORMED, "Only Redis has replicas. Add --redis URL, or drop --replicas.")
    plan = Plan(
        host,
        _port(port),
        Locations(redis, data_dir, database, EVERY_REPLICA if replicas is None else replicas),
        chosen,
        site,
        proxies,
        log_format,
        exit_with_stdin,
        read_text("about file", about) if about else "",
    )
    if workers == 1:
        return run_node(plan)
    if not redis:
        raise Refused(
            Code.MALFORMED, "Several workers need a Redis to share. Add --redis URL, or drop --workers."
        )
    if not hasattr(socket, "SO_REUSEPORT"):
        raise Refused(
            Code.UNAVAILABLE, "This system cannot share a port. Run several servers behind a proxy."
        )
    run_workers(plan, workers)
