"""Tells from a server's error whether the model caused it, or a tool's schema, or the server."""

import re
from dataclasses import dataclass
from typing import Any, Literal

Cause = Literal["overflow", "token-limit", "token-loop", "garbled", "schema", "no-tools"]

_OVERFLOW = re.compile(
    r"(exceed\w*|(greater|longer|larger) than|not fit( in(to)?)?) (the )?(model.s )?"
    r"(available |max(imum)? )?(context|model length)|maximum context length"
    r"|context.?(length|window).?exceeded|context (the )?overflow|exceed_context_size"
    r"|(prompt|input) (is )?too long|>= n_ctx|exceeds the maximum allowed length \(\d+ tokens",
    re.I,
)
_GARBLED = re.compile(
    # Ollama has a parser for each family of models, and each has its own words.
    r"error parsing tool call|^failed to parse (JSON|XML)|XML syntax error|expected element type <"
    r"|(invalid|incomplete|malformed|unterminated|failed to parse)( \w+){0,2} (tool|function) call"
    r"|^(empty|undeclared)( \w+)? (function|tool call)|^mismatched arg_key|^tool '.*' not found"
    r"|^parse \w+ call to |^\w+ recipient .* does not match"
    r"|^invalid character '|^unexpected end of JSON input"
    # llama.cpp, then vLLM with gpt-oss.
    r"|failed to parse input at pos|model produced output that does not match"
    r"|unexpected tokens remaining in message header",
    re.I,
)
_SCHEMA = re.compile(
    # llama.cpp, Ollama and OpenAI.
    r"schema (conversion failed|error at)|(parse|initialize) grammar|unrecognized schema"
    r"|cannot unmarshal .*tools\.|invalid schema for function",
    re.I,
)
_NO_TOOLS = re.compile(
    # Ollama, llama.cpp and vLLM, then the usual words of others.
    r"does not support tools|requires --jinja|requires --enable-auto-tool-choice"
    r"|\b(tools|tool.(use|call\w*)|function.call\w*)\W* (is |are )?(not |un)supported",
    re.I,
)


@dataclass(frozen=True)
class Response:
    status: int
    body: Any
    latency_ms: int
    retry_after: float = 0

    @property
    def error(self) -> str:
        """The server's own words for what went wrong, wherever it put them."""
        found = self.body.get("error", self.body) if isinstance(self.body, dict) else self.body
        if isinstance(found, dict):
            found = found.get("message") or found
        return " ".join(str(found).split())[:300]

    @property
    def cause(self) -> Cause | None:
        """None for a reply, and for a fault that is the server's own whatever it says."""
        status = self.status
        if status == 200 and isinstance(self.body, dict) and self.body.get("error"):
            status = 500  # It failed after it had sent its headers.
        match status, self.body:
            case 400, {"error": {"code": "tool_use_failed"}}:  # Groq
                return "garbled"
            case 500, _ if _GARBLED.search(self.error):
                return "garbled"
            case 500, _ if "token repeat limit" in self.error:
                return "token-loop"
            case 400, _ if "model output limit was reached" in self.error:  # OpenAI
                return "token-limit"
            case 400 | 413 | 422, _ if _OVERFLOW.search(str(self.body)):
                return "overflow"
            case 500, _ if _OVERFLOW.search(self.error):
                return "overflow"
            # LM Studio. With a 500 it is llama.cpp, whose requests together have filled its cache.
            case 400, _ if "Context size has been exceeded" in self.error:
                return "overflow"
            case 400 | 422 | 500, _ if _SCHEMA.search(self.error):
                return "schema"
            case 400 | 422 | 500 | 501, _ if _NO_TOOLS.search(self.error):
                return "no-tools"
        return None
