"""Reads an XML file as it was saved, a piece at a time, and expands no entity."""

import re
from pathlib import Path
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from floor_contract.errors import BadInput
from floor_contract.text import decoded

_CHUNK = 256 * 1024
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!(?i:utf|ucs|unicode))([\w.-]+)""")
# XML forbids control characters, yet runners copy a terminal's colours into their reports.
_CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:x0*(?:[0-8bBcCeEfF]|1[0-9a-fA-F])|0*(?:[0-8]|1[124-9]|2[0-9]|3[01]));"
)


def parse_xml(path: Path, listener: object) -> None:
    """The listener is an ElementTree target: it has `start`, `data`, `comment` and `end`."""
    parser = DefusedXMLParser(target=listener)
    try:
        with path.open("rb") as raw:
            # Only a declaration can name a charset such as Latin-1. Among the Unicode encodings
            # the bytes decide, since saving a file in another one leaves its declaration wrong.
            declared = _DECLARED.match(head := raw.read(_CHUNK))
            charset = declared[1].decode() if declared else None
            "<".encode(charset or "ascii")  # Refuses a codec that is no charset, such as `zlib`.
            pieces = decoded(head, iter(lambda: raw.read(_CHUNK), b""), encoding=charset)
            # Blank lines move behind the declaration, which keeps the line numbers right.
            text = re.sub(r"\A\ufeff*(\s*)(<\?xml[^>]*>)", r"\2\1", next(pieces, ""))
            for more in pieces:
                # A character reference at the end may be unfinished.
                cut = at if (at := text.rfind("&", -12)) >= 0 else len(text)
                parser.feed(_CONTROL.sub("\ufffd", text[:cut]))
                text = text[cut:] + more
            parser.feed(_CONTROL.sub("\ufffd", text))
        parser.close()
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    except (UnicodeError, LookupError):
        raise BadInput(f"{path}: not in the encoding that it states; save it as UTF-8") from None
    except DefusedXmlException:
        raise BadInput(f"{path}: entities are never expanded; remove its DOCTYPE") from None
    except ParseError as error:
        line, _ = error.position
        raise BadInput(f"{path}:{line}: not well-formed XML: {ErrorString(error.code)}") from None
