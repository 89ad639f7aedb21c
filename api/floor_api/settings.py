"""The server's settings. Each has a GRANITE_FLOOR_* variable, and becomes a flag of `serve`."""

import json
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, HttpUrl
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from floor_contract.addresses import DEFAULT_PORT
from floor_ingest.bus import BusSettings

VARIABLE_PREFIX = "GRANITE_FLOOR_"


def _split(value: Any) -> Any:
    """A variable holds a JSON array, or values between spaces, semicolons or commas.

    A comma after a token's colon separates its repos, not tokens.
    """
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return json.loads(value)
    words = filter(None, re.split(r"[\s;]+", re.sub(r",\s+", ",", value)))
    return [item for word in words for item in _between_commas(word)]


def _between_commas(word: str) -> list[str]:
    items: list[str] = []
    for part in filter(None, word.split(",")):
        if items and ":" in items[-1] and "://" not in items[-1] and ":" not in part:
            items[-1] += f",{part}"
        else:
            items.append(part)
    return items


def _split_urls(value: Any) -> Any:
    """Only spaces separate these, since one may hold commas."""
    return value.split() if isinstance(value, str) and "[" not in value[:2] else _split(value)


Many = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Port = Annotated[int, Field(ge=0, le=65_535)]


class Storage(BaseSettings):
    """Where the log is."""

    model_config = SettingsConfigDict(env_prefix=VARIABLE_PREFIX, env_ignore_empty=True)

    data_dir: Path | None = Field(None, description="where its own PostgreSQL and NATS keep data")
    database_url: str | None = Field(None, description="use this PostgreSQL: postgresql://…")


class Settings(Storage):
    host: str = Field("127.0.0.1", description="the address to listen on")
    port: Port = Field(DEFAULT_PORT, description="the port to listen on; 0 is any free one")
    role: Literal["all", "api", "ingest"] = Field(
        "all", description="api leaves the bus to others; ingest serves only health and metrics"
    )
    nats_url: str | None = Field(None, description="use this NATS; commas separate several")
    nats_port: Port = Field(4222, description="the port of its own NATS")
    nats_token: str | None = Field(
        None, description="what its own NATS asks for; else the first unscoped --token"
    )
    nats_replicas: int = Field(1, ge=1, le=5, description="copies of the stream in a cluster")
    nats_max_bytes: int = Field(
        BusSettings.max_bytes, gt=0, description="the size at which the stream refuses senders"
    )
    nats_ack_wait: float = Field(
        BusSettings.ack_wait, gt=0, le=86_400, description="seconds until NATS delivers again"
    )
    frozen_seconds: int = Field(
        10, ge=1, le=86_400, description="how long a stalled process may keep the log's lock"
    )
    tokens: Many = Field(
        [], description="SECRET or SECRET:repo,repo may write and read; repeatable"
    )
    read_tokens: Many = Field([], description="SECRET may only read; repeatable")
    public_reads: bool = Field(False, description="let anyone read, prompts too, with no token")
    cors_origins: Many = Field([], description="a web origin that may call the API; repeatable")
    allowed_hosts: Many = Field([], description="a host name to answer to; repeatable")
    insecure: bool = Field(False, description="listen beyond loopback with no token")
    floor_model: str | None = Field(None, description="the model that the milestone judges")
    deadline: date | None = Field(None, description="when every tool is to be callable: YYYY-MM-DD")
    notify: Annotated[list[str], NoDecode, BeforeValidator(_split_urls)] = Field(
        [], description="an Apprise URL to tell when notices open and close; repeatable"
    )
    notify_every: float = Field(30, gt=0, le=86_400, description="seconds between looks for news")
    public_url: HttpUrl | None = Field(None, description="where people reach it, for links")
    silent_days: float = Field(
        10, gt=0, le=36_500, description="days with no CI result until a repo is silent"
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="debug, info, warning or error"
    )
