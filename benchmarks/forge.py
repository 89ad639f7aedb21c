"""How fast `forge` trains, beside TRL's `SFTTrainer` as it comes, on the same examples."""

import json
import sys
import time
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from datasets import load_dataset
from peft import LoraConfig
from trl import SFTConfig, SFTTrainer

from benchmarks.figures import Figure
from floor_suites.forge.course import course
from floor_suites.forge.lessons import lesson_of
from floor_suites.forge.material import gather
from floor_suites.forge.tokens import Template
from floor_suites.forge.training import RANK, Training, train
from floor_suites.reporting import Outlets
from floor_suites.weights.hub import model_folder

BASE = "ibm-granite/granite-4.0-350m"
PLUGIN = Path(__file__).parents[1] / "examples" / "plugin"
TOOLS, EXAMPLES = 10, 8  # One batch of TRL's. `forge` shares the tools among up to 24.


def run(rounds):
    """One round, which takes minutes. Both times include loading the model."""
    base = model_folder(BASE, lambda line: None)
    with TemporaryDirectory() as name:
        rows = _sitting()
        ours, theirs = _ours(rows, base, Path(name)), _trl(rows, base, Path(name))
    work = f"`forge`: {len(rows)} examples among {TOOLS} tools"
    yield Figure(work, "SFTTrainer", 60 * len(rows) / ours, 60 * len(rows) / theirs, "/min", 3)


def _sitting():
    """The example plugin's cases for its first tools, all offered together."""
    material = gather([PLUGIN], None, [], Outlets())
    offers = tuple(material.plugins[0].box.offers[:TOOLS])
    context = replace(material.to_teach[0].context, offers=offers)
    jobs = (job for job in material.to_teach if set(job.test.offers.values()) <= set(offers))
    lessons = [lesson_of(replace(job, context=context)) for job in jobs]
    return max(course(lessons, material.unseen, 1, 0), key=len)[:EXAMPLES]


def _ours(rows, base, folder):
    started = time.perf_counter()
    examples = list(map(Template(base, BASE).example, rows))
    _, seen = train(Training(base, [examples], folder / "checkpoint.pt"), lambda line: None)
    assert seen == len(rows)
    return time.perf_counter() - started


def _trl(rows, base, folder):
    """It is told only what it needs to do the same job: the adapter, and to cut no example.

    Its mixed precision is off, since a processor without bfloat16 refuses it or crawls.
    """
    (data := folder / "train.jsonl").write_text("\n".join(map(json.dumps, rows)))
    dataset = load_dataset("json", data_files=str(data), cache_dir=str(folder))["train"]
    started = time.perf_counter()
    options = {"max_length": None, "bf16": False, "save_strategy": "no", "disable_tqdm": True}
    with redirect_stdout(sys.stderr):
        SFTTrainer(
            str(base),
            SFTConfig(str(folder), num_train_epochs=1, **options),
            train_dataset=dataset,
            peft_config=LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear"),
        ).train()
    return time.perf_counter() - started
