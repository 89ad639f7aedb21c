"""What a release offers to programs, as one line for each name, argument, flag and parameter.

This runs against old releases too, so it uses nothing but their public names and `--help`.
"""

import inspect
import io
import json
import re
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from urllib.request import urlopen

from floor_cli.main import main

MODULES = ("floor_emitter", "floor_contract.errors", "floor_suites.eval_gate")


def surface(url):
    return {*_python(), *_commands(), *_routes(url)}


def _python():
    for module in map(import_module, MODULES):
        own = [n for n, v in vars(module).items() if inspect.getmodule(v) is module]
        for name in getattr(module, "__all__", own):
            value = getattr(module, name)
            yield from _described(f"{module.__name__}.{name}", value)
            for member in vars(value) if inspect.isclass(value) else ():
                if not member.startswith("_") or member.endswith(("enter__", "exit__")):
                    yield from _described(f"{name}.{member}", getattr(value, member))


def _described(name, value):
    yield f"name {name}"
    with suppress(TypeError, ValueError):  # It is not callable.
        parameters = inspect.signature(value).parameters.values()
        yield f"call {name} needs {[p.name for p in parameters if p.default is p.empty]}"
        for place, each in enumerate(parameters):
            where = "by name" if each.kind is each.KEYWORD_ONLY else f"at {place}"
            yield f"call {name} takes {each.name} {where}"


def _commands():
    for command in re.findall(r"^  ([a-z-]+) ", _help(), re.MULTILINE):
        usage = _help(command).partition("\n\n")[0]
        yield from (f"command {command} {flag}" for flag in re.findall(r"[ \[(](-[\w-]+)", usage))
        yield from (
            f"command {command} {choice}"
            for choices in re.findall(r"{(.*?)}", usage)
            for choice in choices.split(",")
        )


def _help(*command):
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        main([*command, "--help"])
    return printed.getvalue()


def _routes(url):
    with urlopen(f"{url}/openapi.json") as reply:
        paths = json.load(reply)["paths"]
    for path, operations in paths.items():
        for method, operation in operations.items():
            yield f"route {method} {path}"
            yield from (
                f"route {method} {path} {p['name']}" for p in operation.get("parameters", ())
            )


if __name__ == "__main__":
    print("\n".join(sorted(surface(sys.argv[1]))))
