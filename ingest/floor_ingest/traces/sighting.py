"""Marks a judged call, so that the floor knows it when another witness shows it too."""

import json
import re
from hashlib import blake2b
from typing import Any

from floor_contract.calls.names import LONGEST_NAME
from floor_contract.limits import MAX_NAME
from floor_contract.sighting import Sighting
from floor_ingest.traces.checking import NOT_JSON, UNKNOWN
from floor_ingest.traces.findings import Fault, JudgedCall

_NO_PART_OF_AN_ID = re.compile("call|tool|functions?|chatcmpl|[^a-z0-9]", re.IGNORECASE)


def sighted(call_id: str, name: str, fault: Fault | None, seen: dict[str, Any]) -> JudgedCall:
    """`seen` has the fields of a `Sighting` that all the calls of a reply share."""
    if fault is UNKNOWN:  # A garbled name can run on into the arguments.
        name = re.split("[^A-Za-z0-9_./-]", name[:LONGEST_NAME])[0]
    name = name[:MAX_NAME]
    rest = _NO_PART_OF_AN_ID.sub("", call_id.replace(name, ""))
    sighting = Sighting(
        # One sender may know the tool of a call that is not JSON, and another not.
        grade=hashed(fault is not NOT_JSON and name, fault),
        call=call_id and hashed(call_id, name),
        is_unique=len(rest) > 4 and not rest.isdecimal(),
        **seen,
    )
    return JudgedCall(name, fault, sighting)


def family_of(model: str) -> str:
    return hashed(re.findall("[a-z]+", model.lower().rpartition("/")[2])[:1])


def hashed(*values: object) -> str:
    return blake2b(json.dumps(values).encode(), digest_size=8).hexdigest()
