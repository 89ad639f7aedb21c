"""The failures that no better description would cure, by sub-category, and what does."""

_TEMPLATE = "fix the server's chat template, and run again"

CURES = {
    "unparsed-call": _TEMPLATE,
    "call-in-reasoning": _TEMPLATE,
    "context-overflow": "offer fewer tools with toolCountPolicy, or give the model more context",
    "cut-off": "raise --max-tokens, unless the replies only ramble",
    "too-slow": "use a faster model or machine, or raise max_latency_ms",
    "prose": "set permitDualEmission if your host allows text beside a call",
}
