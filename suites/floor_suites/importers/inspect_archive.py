"""Unpacks an Inspect `.eval` archive, one member at a time and within limits."""

import json
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from floor_contract.calls.limits import TOO_DEEP, is_too_deep
from floor_contract.errors import BadInput
from floor_contract.limits import MAX_BODY_BYTES

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_MOST_BYTES = 2 * 1024**3
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
# A member ends at the size that it declares, but each read is unpacked whole before it is cut.
_READ_BYTES = 1_024


def parts_of(path: Path) -> Iterator[object]:
    """The header, and then each sample. The summaries will not do, since some lack the metadata."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {each.filename: each for each in archive.infolist()}  # A retry comes last.
            # A run that was killed has no header.json.
            header = members.get("header.json") or members.get("_journal/start.json")
            if header is None:
                raise BadInput(f"{path}: this is not an Inspect log: it has no header.json")
            samples = (n for n in members if n.startswith("samples/") and n.endswith(".json"))
            wanted = [header, *map(members.__getitem__, samples)]
            sizes = [member.file_size for member in wanted]
            if max(sizes) > MAX_BODY_BYTES or sum(sizes) > _MOST_BYTES:
                raise BadInput(
                    f"{path}: unpacked, a sample may be {MAX_BODY_BYTES:,} bytes at most, and all "
                    f"of them {_MOST_BYTES:,}"
                )
            for member in wanted:
                yield _value(archive, member)
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, OSError, RuntimeError) as error:
        raise BadInput(f"{path}: it cannot be read as a .eval archive: {error}") from None


def _value(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> object:
    place = f"{archive.filename}: {member.filename}"
    if member.compress_type not in _METHODS:
        raise BadInput(f"{place}: it must be packed with deflate or zstd, as Inspect does")
    with archive.open(member) as file:
        raw = b"".join(iter(partial(file.read, _READ_BYTES), b""))
    try:
        if not is_too_deep(value := json.loads(raw)):
            return value
    except RecursionError:
        pass
    except ValueError as error:
        raise BadInput(f"{place}: not valid JSON: {error}") from None
    raise BadInput(f"{place}: it is {TOO_DEEP}")
