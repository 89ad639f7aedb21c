"""The fields that a sender gives in the address, because its client cannot put them in events."""

from aiohttp import web
from msgspec import Struct, json

from floor_contract.errors import Refused
from floor_contract.event import Label
from floor_contract.event_parsing import ParsedEvent, check_commit_time, parse_event
from floor_contract.json.shapes import shaped


class _Fields(Struct):
    branch: str | None = None
    commit: str | None = None
    job: Label | None = None
    commit_time: str | None = None


def address_fields(request: web.Request) -> dict[str, str]:
    """Raises `Refused`. An empty parameter is left out, and so is one of another name."""
    given: dict[str, str] = {}
    try:
        for name in _Fields.__struct_fields__:
            for value in filter(None, request.query.getall(name, ())):
                if given.setdefault(name, value) != value:
                    raise Refused("invalid", f"{name} is given twice; give it once", name)
        check_commit_time(shaped(given, _Fields).commit_time)
    except Refused as refusal:
        raise Refused("invalid", f"in the address, {refusal}", refusal.field) from None
    return given


def with_fields(parsed: ParsedEvent, given: dict[str, str]) -> ParsedEvent:
    """The sender's text stays as it is. Where it has a null, the later key is the one read."""
    lacking = {name: value for name, value in given.items() if not getattr(parsed.event, name)}
    if not lacking:
        return parsed
    return parse_event(parsed.raw.rstrip()[:-1] + b"," + json.encode(lacking)[1:])
