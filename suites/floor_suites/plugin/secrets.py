"""Puts a `${NAME}` in place of each part of a command or URL that could be a secret.

No rule knows every secret, so a word is kept only if it is a file or reads like plain words.
"""

import json
import os
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_NAME = re.compile(
    r"(?i)token|key|secret|pass|pwd?\b|auth|cred|header|cookie|bearer|session|sig|dsn|conn|licen"
    r"|jwt|login|user|otp|code\b|(\b|_)(pat|pin)\b|^-[ahkpst]$"
)
# Such as `server`, `myServer`, `README`, `python3`, `e2b` and `8080`.
_PLAIN = re.compile(r"([A-Z]?[a-z]{1,22}([A-Z][a-z]{2,12}){0,3}|[A-Z]{1,8})(\d\d?[a-z]?)?|\d{1,5}")
_SECRET_SIGN = re.compile(r"""[{"!#%]|\b(sk|pk|rk|gh.|xox.|glpat)[-_]|^[\w.-]+:[^/\\]+@|^-p\w""")
_URL = re.compile(r"(?s)(https?://)(?:([^/]*|[^/]*:[^\d/].*)@)?([^?#]*)(.*)")
# What stands before a credential, and is none.
_LEAD = re.compile(r"(?i)(?:(?:authorization|x-[\w-]+): ?)?(?:(?:bearer|basic|token) )?")
_HARMLESS = ("", "true", "false", "0", "1", "stdio")
_SHORTEST_SECRET = 4


def _is_plain(text: str) -> bool:
    text = VARIABLE.sub(" ", text)
    pieces = re.findall(r"[A-Za-z0-9]+", text)
    return not _SECRET_SIGN.search(text) and all(map(_PLAIN.fullmatch, pieces))


def is_there(path: Path) -> bool:
    return os.access(path, os.F_OK)  # `exists` raises for a word that is too long for a name.


class Secrets:
    """The values that were taken out, which stay in memory. Paths start from `folder`."""

    def __init__(self, folder: Path, prefix: str = "MCP") -> None:
        self._folder, self._prefix = folder, prefix
        self._masks: dict[str, str] = {}
        self.values: dict[str, str] = {}

    def filled(self, text: str) -> str:
        return VARIABLE.sub(lambda at: self.values.get(at[1], os.getenv(at[1], "")), text)

    def masked(self, text: str) -> str:
        """For what a server says, which may repeat what it was given."""
        taken = {v: f"${{{name}}}" for name, v in self.values.items() if len(v) >= _SHORTEST_SECRET}
        masks = taken | self._masks
        for value in sorted(masks, key=len, reverse=True):
            for spelling in (value, json.dumps(value)[1:-1], repr(value)[1:-1]):
                text = text.replace(spelling, masks[value])
        return text

    def is_in(self, text: str) -> bool:
        return any(secret in text for secret in self._masks)

    def variable(self, name: str, value: str | None, *, is_setting: bool = False) -> str:
        """A reference to the value. `is_in` ignores a plain setting, as it may be any word."""
        name = wanted = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        if value is None:
            return f"${{{name}}}"
        value = self.filled(value)
        if self.values.setdefault(name, value) != value:
            name = f"{wanted}_{len(self.values)}"
            self.values[name] = value
        if not is_setting or _SECRET_NAME.search(name) or not _is_plain(value):
            parts = [part for part in re.split(r"""[\s:;@=&?/"']""", value) if not _is_plain(part)]
            secrets = [each for each in (value, *parts) if len(each) >= _SHORTEST_SECRET]
            self._masks |= dict.fromkeys(secrets, f"${{{name}}}")
        return f"${{{name}}}"

    def credential(self, label: str, value: str) -> str:
        """The value of a header, a parameter or an option that is taken for a secret."""
        bare = _LEAD.sub("", value, 1)
        if VARIABLE.sub("", bare).strip(": ") in _HARMLESS:
            return value
        return value.removesuffix(bare) + self.variable(f"{self._prefix}_{label}".upper(), bare)

    def setting(self, name: str, value: str) -> str:
        """`NAME=value`, for the environment."""
        is_path = value.startswith(("./", "../")) and _is_plain(value)
        is_path = is_path and not _SECRET_NAME.search(name)
        if not (is_path or is_there(self._folder / value) or VARIABLE.sub("", value) in _HARMLESS):
            value = self.variable(name, value, is_setting=True)
        return f"{name}={value}"

    def url(self, url: str) -> str:
        if not (parts := _URL.fullmatch(url)):
            return self.credential("url", url)
        scheme, user, place, query = parts.groups()
        host, *path = place.split("/")
        path = [step if _is_plain(step) else self.credential("path", step) for step in path]
        query = re.sub(
            r"([\w.-]+=)?([^?&#]+)",
            lambda at: (at[1] or "") + self.credential(at[1] or "query", at[2]),
            query,
        )
        login = f"{self.credential('login', user)}@" if user else ""
        return f"{scheme}{login}{'/'.join([host, *path])}{query}"

    def command(self, words: Sequence[str]) -> list[str]:
        return [self._word(word, before) for before, word in pairwise(["", *words])]

    def _word(self, word: str, before: str) -> str:
        flag = before if re.fullmatch(r"--?[\w.-]+", before) else ""
        if is_there(self._folder / word):
            return word
        is_flag = re.fullmatch(r"--?[a-zA-Z]|--[a-z-]+(=.*)?", word) and flag != "--password"
        if _SECRET_NAME.search(flag) and not is_flag:
            return self.credential(flag, word)
        if option := re.fullmatch(r"(?s)(--?[\w.-]+)=(.*)", word):
            return f"{option[1]}={self._word(option[2], option[1])}"
        if setting := re.fullmatch(r"([A-Za-z_]\w*)=([^=;\s][^;\s]*)", word):
            return self.setting(setting[1], setting[2])
        if _URL.fullmatch(word) and " " not in word:
            return self.url(word)
        # A connection string, or a line for a shell.
        is_compound = re.search(r"://[^/]*@|[?;]|(?<![=<>~])=(?!=)", word) or (
            re.search(r"[\s:]", word) and _SECRET_NAME.search(re.sub(r"(?i)users", "", word))
        )
        is_login = flag == "-u" and ":" in word
        if is_compound or is_login or not _is_plain(word) or self.is_in(word):
            return self.credential(flag or "argument", word)
        return word
