"""A host that knows nothing of the floor. It takes a job, a client and instrumentations."""

import json
import sys
import time
from importlib import import_module

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

job, client, *instrumentations = json.loads(sys.argv[1]), *sys.argv[2:]
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
trace.set_tracer_provider(provider)
for module in map(import_module, instrumentations):
    [name] = [name for name in dir(module) if name.endswith("Instrumentor") and "Base" not in name]
    getattr(module, name)().instrument()

tools, server = job["tools"], {"base_url": f"{job['url']}/v1", "api_key": "none"}
for prompt in job["prompts"]:
    messages = [{"role": "user", "content": prompt}]
    if client == "openai":
        chat = import_module("openai").OpenAI(**server).chat.completions
        chat.create(model="tiny", messages=messages, tools=tools)
    elif client.startswith("langchain"):
        chat = (
            import_module("langchain_openai").ChatOpenAI(model="tiny", **server).bind_tools(tools)
        )
        list(chat.stream(messages)) if client.endswith("stream") else chat.invoke(messages)
    elif client == "ollama":
        chat = import_module("langchain_ollama").ChatOllama(model="tiny", base_url=job["url"])
        chat.bind_tools(tools).invoke(messages)
    else:
        litellm = import_module("litellm")
        litellm.callbacks = [] if instrumentations else ["otel"]
        litellm.completion(model="openai/tiny", messages=messages, tools=tools, **server)
        time.sleep(0.5)  # It makes its spans in a thread that cannot be waited for.
provider.shutdown()
