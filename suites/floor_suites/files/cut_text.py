"""Tells a YAML comment from the rest of a text, which YAML would drop at ` #` without a word."""

import re
from collections.abc import Sequence

# The keys, in any of our files, of what a model is sent or must answer.
_PROSE = re.compile("prompt|say|system|description|examples|wordings|text|fact|question")
_VALUES = re.compile(
    "title|enum|const|default|pattern|names|functions|forbidden|refusals|expect(ed)?|reference"
    "|wrong|answer|rivals|lines|(first|last)_line|(matches|absent)(_across)?|without"
)
# Under these the user names the keys: one level of them, or any number.
_TEXTS_BY_NAME = {"personas", "arguments", "files"}
_DATA = {"expected_tool_args", "tool_results", "args", "returns"}


def is_cut(keys: Sequence[str], text: str, comment: str) -> bool:
    """Whether `comment`, from its `#` on, may be more of the unquoted `text` that `keys` lead to.

    A value of one word is taken for a name, and `# a remark` after it for a comment. `#42` is not.
    """
    key = keys[-1] if keys else ""
    if _PROSE.fullmatch(key):
        return True
    is_value = _VALUES.fullmatch(key) and (key, text) != ("expect", "no-call")
    is_named_text = _TEXTS_BY_NAME.intersection(keys[-2:-1]) and "properties" not in keys[-3:-2]
    if not (is_value or is_named_text or _DATA.intersection(keys)):
        return False
    return len(text.split()) > 1 or re.match(r"#+[^#\s]|# \d", comment) is not None
