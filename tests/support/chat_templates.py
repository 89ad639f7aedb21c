"""Small chat templates in the manners of several model families, and a way to render them."""

import json

from jinja2.sandbox import SandboxedEnvironment

# Tagged calls, several to a turn, and results that share one turn.
TAGGED = """
{%- if tools %}[tools]{% for tool in tools %}{{ tool | tojson }};{% endfor %}{% endif %}
{%- for m in messages %}
  {%- if loop.first or loop.previtem.role != m.role or m.role != "tool" %}[{{ m.role }}]{% endif %}
  {{- m.content }}
  {%- for call in m.tool_calls %}<call>{{ call.function | tojson }}</call>{% endfor %}.
{%- endfor %}[assistant]"""

# Indented tools, one bare call to a turn with no text beside it, and results written as JSON.
BARE = """
{%- for tool in tools or [] %}{{ tool | tojson(indent=4) }}~{% endfor %}
{%- for m in messages %}[{{ m.role }}]
  {%- if m.tool_calls %}{{ refuse() if m.tool_calls[1] else "" }}
    {%- set call = m.tool_calls[0].function %}
    {{- {"name": call.name, "parameters": call.arguments} | tojson }}
  {%- elif m.role == "tool" %}{{ m.content | tojson }}
  {%- else %}{{ m.content }}{% endif %}
{%- endfor %}[assistant]"""

# Text that Go or a Modelfile would take for its own, or drop.
AWKWARD = '{% raw %} {{ .System }} """\n`\\ «tag» é\u00a0\U000e0001\t{{% endraw %}' + TAGGED


def renderer(source):
    environment = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    environment.filters["tojson"] = lambda value, indent=None: json.dumps(
        value, indent=indent, ensure_ascii=False
    )
    template = environment.from_string(source)
    return lambda messages, tools, prompt: template.render(
        messages=messages, tools=tools, add_generation_prompt=prompt
    )
