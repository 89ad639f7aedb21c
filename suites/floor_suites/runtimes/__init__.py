"""Model servers behind one synchronous, thread-safe chat interface.

A `Reply` is always the model's doing. Whatever is the server's doing raises `RuntimeFault`.
"""

from floor_suites.runtimes.chat import MAX_TOKENS, SEED, Message, Reply, Runtime, Tool, ToolCall
from floor_suites.runtimes.connect import connect, find_endpoint
from floor_suites.runtimes.transport import RuntimeFault, SchemaRefused, ToolsRefused

__all__ = [
    "MAX_TOKENS",
    "SEED",
    "Message",
    "Reply",
    "Runtime",
    "RuntimeFault",
    "SchemaRefused",
    "Tool",
    "ToolCall",
    "ToolsRefused",
    "connect",
    "find_endpoint",
]
