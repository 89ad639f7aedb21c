"""The OpenAPI document, derived from the routes."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
from aiohttp import web

from floor_api.http.replies import JSON, NDJSON, Error, Tagged, encode, tagged_reply
from floor_api.http.route import Call, Route
from floor_contract import VERSION
from floor_contract.event_schema import event_definitions, event_schema

_REF = "#/components/schemas/{name}"


def document_routes(routes: Sequence[Route]) -> list[Route]:
    return [
        _constant("/openapi.json", document(routes)),
        _constant("/event.schema.json", event_schema()),
    ]


def document(routes: Sequence[Route]) -> dict[str, Any]:
    types = [Error, *(t for r in routes for t in (r.body, r.reply) if t is not None)]
    types += [route.error[0] for route in routes if route.error]
    references, components = msgspec.json.schema_components(types, ref_template=_REF)
    schemas = dict(zip(types, references, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(route.full_path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Granite Floor", "version": VERSION},
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {
            "schemas": components | event_definitions(_REF),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, schemas: dict[Any, Any]) -> dict[str, Any]:
    error = {JSON: {"schema": schemas[route.error[0] if route.error else Error]}}
    content = {route.media_type: {"schema": schemas[route.reply]} if route.reply else {}}
    responses: dict[str, Any] = {"200": {"description": "Done.", "content": content}}
    operation = {
        "operationId": "_".join([route.method.lower(), *re.findall(r"[a-z]+", route.path)]),
        "summary": route.description,
        "parameters": _parameters(route),
        "responses": responses,
    }
    if route.method == "GET":
        responses["304"] = {"description": "The ETag in If-None-Match still holds."}
        if route.query and "format" in route.query.__struct_fields__:
            content[NDJSON] = {}
    else:
        body = {JSON: {"schema": schemas[route.body]}}
        operation["requestBody"] = {"required": True, "content": body}
        responses["202"] = {"description": "Safe, but not in the views yet.", "content": content}
        either = {JSON: {"schema": {"anyOf": [schemas[Error], schemas[route.reply]]}}}
        responses["422"] = {"description": "All or part was rejected.", "content": either}
    responses["default"] = {"description": "An error.", "content": error}
    return operation


def _parameters(route: Route) -> list[dict[str, Any]]:
    parameters = []
    for field in msgspec.structs.fields(route.query) if route.query else ():
        schema = msgspec.json.schema(field.type)
        if "anyOf" in schema:  # A parameter is left out, and never null.
            schema = next(option for option in schema["anyOf"] if option.get("type") != "null")
        if not field.required and field.default is not None:
            schema["default"] = field.default
        place = "path" if f"{{{field.name}}}" in route.path else "query"
        parameters.append(
            {"name": field.name, "in": place, "required": field.required, "schema": schema}
        )
    return parameters


def _constant(path: str, value: object) -> Route:
    tagged = Tagged.of(encode(value))

    async def handler(call: Call[Any]) -> web.Response:
        return tagged_reply(call.request, tagged)

    return Route("GET", path, handler, query=None)
