"""The texts that ship with a forged model: its Modelfile and its model card."""

from contextlib import suppress
from pathlib import Path

from huggingface_hub import metadata_load

from floor_contract.records.reports.forge import ForgeReport
from floor_suites.clipping import shown
from floor_suites.files.yaml_file import to_yaml


def modelfile(gguf: str, template: str | None, context_size: int) -> str:
    lines = [f"FROM ./{gguf}", f"PARAMETER num_ctx {context_size}"]
    if template:
        return "\n".join([*lines, f'TEMPLATE """{template}"""', ""])
    return "\n".join([*lines, "# Add the TEMPLATE that Ollama has for the base model.", ""])


def licence_of(base: Path) -> str:
    with suppress(OSError, ValueError):
        return str((metadata_load(base / "README.md") or {}).get("license", "unknown"))
    return "unknown"


def card(report: ForgeReport, licence: str, epochs: int, seed: int) -> str:
    held = report.held_out
    groups = {"held out": held, "of those, calls": report.calls}
    groups |= {"of those, no-call": report.no_calls}
    groups |= {"tools that were not taught": report.check} if report.check else {}
    rows = [f"| {name} | {p.total} | {p.before} | {p.after} |" for name, p in groups.items()]
    about = {"base_model": report.base, "license": licence, "tags": ["granite-floor", "lora"]}
    return "\n".join(
        [
            f"---\n{to_yaml(about)}---\n",
            f"# {report.model}\n",
            f"Granite Floor taught the base model {shown(report.base)} to call a set of tools.",
            f"The base's licence, {shown(licence)}, applies to this model too.\n",
            f"**{report.verdict}**: of the held-out cases, {held.fixed} were fixed and "
            f"{held.broken} broken (McNemar's p = {held.p_value:.2g}).",
            "Both models ran in llama.cpp as Q8_0.\n",
            "| cases | total | passed before | passed after |\n|---|---:|---:|---:|",
            *rows,
            f"\n- `{report.file}`: {report.digest}",
            f"- `train.jsonl`: {report.data_hash}",
            f"- {report.trained} cases were taught and {len(report.skipped)} skipped. It saw "
            f"{report.examples} examples, with `--epochs {epochs} --seed {seed}`.",
            f"- The report is `{report.report_id}`, of {report.created_at}.",
        ]
    )
