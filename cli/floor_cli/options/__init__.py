"""The flags that several commands share."""

import argparse
from datetime import date

from floor_contract.addresses import DEFAULT_URL
from floor_contract.limits import MAX_NAME


def add_server(parser: argparse.ArgumentParser, otherwise: str = DEFAULT_URL) -> None:
    """--url and --token. Both stay None if not given: the emitter reads the environment."""
    text = f"the floor (default: GRANITE_FLOOR_URL, CHATBUS_ENDPOINT's host, {otherwise})"
    parser.add_argument("--url", help=text)
    parser.add_argument("--token", help="its token (default: GRANITE_FLOOR_TOKEN, CHATBUS_TOKEN)")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_formats(parser: argparse.ArgumentParser) -> None:
    """--json or --markdown."""
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON")
    formats.add_argument("--markdown", action="store_true", help="print Markdown, for a CI summary")


def count(text: str) -> int:
    """An argparse type: a whole number from 1."""
    if not (text.isdecimal() and int(text) >= 1):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1; got {text!r}")
    return int(text)


def share(text: str) -> float:
    """An argparse type: 0.95, or 95%."""
    try:
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        value = -1.0
    if not 0 <= value <= 1:
        raise argparse.ArgumentTypeError(f"must be from 0 to 1, such as 0.95; got {text!r}")
    return value


def name(text: str) -> str:
    """An argparse type. It catches the empty string that an unset CI variable leaves."""
    if not 0 < len(text) <= MAX_NAME:
        raise argparse.ArgumentTypeError(f"must be 1 to {MAX_NAME} characters")
    return text


def day(text: str) -> str:
    """An argparse type: a date."""
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be like 2026-05-24; got {text!r}") from None
