"""A host that knows nothing of the floor. It takes an instrumentation and a model's URL."""

import sys
from importlib import import_module

from openai import OpenAI
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from tests.support.spans import LAMP

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
import_module(sys.argv[1]).OpenAIInstrumentor().instrument(tracer_provider=provider)
client = OpenAI(base_url=f"{sys.argv[2]}/v1", api_key="none")
tools = [{"type": "function", "function": {"name": "lamp_set", "parameters": LAMP}}]
for _ in range(4):
    messages = [{"role": "user", "content": "Lights, please. My pin is xylophone."}]
    client.chat.completions.create(model="tiny", messages=messages, tools=tools)
provider.shutdown()
