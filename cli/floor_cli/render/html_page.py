"""A page as one HTML file, which loads nothing and runs nothing."""

from collections.abc import Iterable
from html import escape

from floor_cli.render.output import Block
from floor_contract.text import printable

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem }
h2 { font-size: 1.15rem; margin-top: 2rem }
li { margin: .4rem 0 }
div { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { min-width: 6rem; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #8884 }
th, td { text-align: left; vertical-align: top; white-space: pre-wrap }
td:first-child { overflow-wrap: normal }
</style>"""


def html_page(title: str, blocks: Iterable[Block]) -> bytes:
    parts = [_HEAD, _each("title", [title]), _each("h1", [title]), *map(_html, blocks), ""]
    return "\n".join(parts).encode()


def _html(block: Block) -> str:
    if block.kind == "table":
        rows = [_each("th", block.header), *(_each("td", row) for row in block.rows)]
        return "\n".join(["<div><table>", *(f"<tr>{row}</tr>" for row in rows), "</table></div>"])
    texts = [text for (text,) in block.rows]
    if block.kind == "bullets":
        return f"<ul>{_each('li', texts)}</ul>"
    return _each("h2" if block.kind == "heading" else "p", texts)


def _each(tag: str, values: Iterable[object]) -> str:
    return "".join(f"<{tag}>{_text(value)}</{tag}>" for value in values)


def _text(value: object) -> str:
    lines = ["-"] if value is None else str(value).split("\n")
    return escape("\n".join(map(printable, lines)))
