"""A real `granite-floor guard` in a process of its own, and the official client for it."""

from contextlib import contextmanager

from openai import OpenAI

from tests.support.floor import Floor, start_afresh


class Guard(Floor):
    command = "guard"

    def client(self, api_key="unused"):
        return OpenAI(base_url=f"{self.url}/v1", api_key=api_key, max_retries=0)


@contextmanager
def guarding(endpoint, folder, *flags, config="repair: {}", launch=start_afresh):
    (path := folder / "guard.yaml").write_text(config)
    guard = Guard([path, "--endpoint", endpoint, *flags], folder / "guard.log", launch=launch)
    try:
        yield guard.start()
    finally:
        guard.stop()


def function(name, required=(), **properties):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return {"type": "function", "function": {"name": name, "parameters": schema}}


def complete(client, stream, prompt="Dim it.", model="granite", **request):
    """The completion, as the client puts it together if it is streamed."""
    request |= {"model": model, "messages": [{"role": "user", "content": prompt}]}
    if not stream:
        return client.chat.completions.create(**request)
    with client.chat.completions.stream(**request) as events:
        return events.until_done().current_completion_snapshot
