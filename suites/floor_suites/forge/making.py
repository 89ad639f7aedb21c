"""The steps of `forge` that need the extra, in their order."""

import hashlib
import math
import re
import shutil
from pathlib import Path

import torch
from transformers.utils import logging

from floor_contract.records.reports.forge import ForgeReport
from floor_suites.files.writing import write, writing_to
from floor_suites.forge import papers
from floor_suites.forge.judging import judge, make_report
from floor_suites.forge.lessons import Lesson, rows_of
from floor_suites.forge.material import Material
from floor_suites.forge.preparing import ForgeSettings, Prepared, prepare
from floor_suites.forge.room import check_room
from floor_suites.forge.tokens import Template
from floor_suites.forge.training import Training, train
from floor_suites.forge.workshop import digest, workshop
from floor_suites.plugin import trained
from floor_suites.plugin.hashes import prompt_hash
from floor_suites.reporting import Outlets, Tell
from floor_suites.runtimes.ollama import DEFAULT_CONTEXT_SIZE
from floor_suites.tune.memory import Memory
from floor_suites.weights.converting import converted, to_gguf
from floor_suites.weights.hub import model_folder
from floor_suites.weights.serving import served

_TEXTS = (".json", ".txt", ".jinja", ".model")  # A model's config, tokenizer and template.


def make(
    settings: ForgeSettings, material: Material, outlets: Outlets
) -> tuple[Prepared, ForgeReport]:
    tell, given = outlets.tell, settings.base or ""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    for plugin in material.plugins:
        trained.check_writable(plugin.path)
    base = model_folder(given, tell)
    template = Template(base, given)
    check_room(base, settings.out, torch.cuda.is_available())
    # No path of this machine goes to the floor.
    base_name = Path(given).resolve().name if Path(given).is_dir() else given.removeprefix("hf:")
    name = f"{base_name.rpartition('/')[2]}-{settings.out.resolve().name}".lower()
    name = re.sub(r"[^a-z0-9.]+", "-", name).strip("-.")[:80]
    context_size = _context_size(material, template, settings.max_tokens)
    base_file = converted(base, tell)

    with workshop(settings.out) as shop:
        memory = Memory(shop.work / "cache")
        with served(base_file, tell, context_size, name=base_name) as runtime:
            chat = memory.chat_of(runtime, max_tokens=settings.max_tokens)
            prepared = prepare(settings, material, chat, shop, outlets)
            sittings = [list(map(template.example, rows)) for rows in prepared.sittings]
            before = judge(material, "the base", chat, outlets)

        data_hash = f"sha256:{digest(shop.out / 'train.jsonl')}"
        recipe = repr([data_hash, digest(base_file), settings.seed, settings.budget])
        folder = shop.begin(hashlib.sha256(recipe.encode()).hexdigest()[:16])
        gguf, seconds = folder / f"{name}.gguf", 60 * (settings.budget or math.inf)
        tell(f"Training on {sum(map(len, sittings))} examples of {len(prepared.lessons)} cases.")
        training = Training(base, sittings, folder / "checkpoint.pt", settings.seed, seconds)
        examples = _train(training, base_name, gguf, tell)
        with served(gguf, tell, context_size) as runtime:
            chat = memory.chat_of(runtime, max_tokens=settings.max_tokens)
            after = judge(material, "the forged model", chat, outlets)

        report = make_report(
            material,
            before,
            after,
            settings.repo,
            model=name,
            base=base_name,
            file=gguf.name,
            digest=f"sha256:{digest(gguf)}",
            data_hash=data_hash,
            trained=len(prepared.lessons),
            skipped=prepared.skipped,
            examples=examples,
        )
        # Before the model appears, so that it never exists without this record. A prompt that one
        # plugin taught proves nothing in another.
        taught = {prompt_hash(lesson.job.test.case) for lesson in prepared.lessons}
        for plugin in material.plugins:
            own = {prompt_hash(test.case) for test in plugin.box.tests}
            trained.record(plugin.path, name, report.digest, taught & own)
        if not (for_ollama := template.for_ollama()):
            outlets.warn("Ollama's form of this chat template is unknown; add it to the Modelfile")
        write(folder / "Modelfile", papers.modelfile(gguf.name, for_ollama, context_size).encode())
        card = papers.card(report, papers.licence_of(base), settings.epochs, settings.seed)
        shop.finish([folder / "adapter", folder / "Modelfile", gguf], card)
    return prepared, report


def _train(training: Training, base_name: str, gguf: Path, tell: Tell) -> int:
    """Leaves the adapter beside the GGUF, and frees the model's memory."""
    model, examples = train(training, tell)
    merged = gguf.with_name("merged")
    with writing_to(gguf.parent):
        model.peft_config["default"].base_model_name_or_path = base_name
        model.save_pretrained(gguf.with_name("adapter"), save_embedding_layers=False)
        if not gguf.exists():
            model.merge_and_unload().save_pretrained(merged)
            # As they are, so that the two GGUFs differ in their weights alone.
            for path in training.base.iterdir():
                if path.suffix in _TEXTS and "safetensors" not in path.name:
                    shutil.copyfile(path, merged / path.name)
            del model
            to_gguf(merged, gguf, tell)
            shutil.rmtree(merged)
    return examples


def _context_size(material: Material, template: Template, max_tokens: int) -> int:
    """Room for the longest request, and for two replies."""
    rows = (rows_of(Lesson(job, ()))[0][0] for job in material.homes)
    texts = (template.render(row["messages"], row["tools"], True) for row in rows)
    longest = len(template.tokenizer(max(texts, key=len)).input_ids)
    return max(DEFAULT_CONTEXT_SIZE, 2 * longest + 2 * max_tokens)
