// A host on Vercel's AI SDK that knows nothing of the floor. It takes a job and an integration.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import * as ai from "ai";
import { z } from "zod";

const [job, how, integration] = [JSON.parse(process.argv[2]), ...process.argv.slice(3)];
const provider = new NodeTracerProvider({
  resource: resourceFromAttributes({ "service.name": process.env.OTEL_SERVICE_NAME }),
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
});
provider.register();
if (integration) ai.registerTelemetry(new (await import("@ai-sdk/otel"))[integration]());

// Zod turns the room into a list, makes a number of any text, and drops what it does not know.
const room = z.string().transform((text) => [text]);
const lamp = z.object({ room, level: z.coerce.number().int().optional() });
const tools = {
  lamp_set: ai.tool({ inputSchema: lamp, execute: () => "done" }),
  lamp_list: ai.tool({ inputSchema: z.object({}), execute: () => "done" }),
};
const model = createOpenAICompatible({ name: "local", baseURL: `${job.url}/v1` })("tiny");
for (const prompt of job.prompts) {
  const result = await ai[how]({ model, tools, prompt, experimental_telemetry: { isEnabled: true } });
  await result.consumeStream?.();
}
await provider.shutdown();
