"""Real training of a tiny model, llama.cpp's converter, and its server."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from floor_suites.files import read_data
from tests.support.tiny_model import tiny_model

pytestmark = pytest.mark.server

FLAGS = ("--out", "out", "--max-tokens", 40, "--json")
LAMP = [
    {
        "tool": "lamp",
        "description": "Switches the lamp.",
        "cases": [{"case_id": str(n), "prompt": f"Lamp {n}"} for n in range(60)],
    }
]


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Threads spin while they wait for each other, and other tests have the cores too."""
    import torch

    torch.set_num_threads(1)
    monkeypatch.setattr("floor_suites.weights.serving.threads", lambda: 1)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("models") / "tiny")


@pytest.mark.parametrize("hybrid", [False, True])
def test_sharing_the_tools_changes_no_loss(tmp_path, hybrid):
    import torch

    from floor_suites.forge.losses import Reader
    from floor_suites.forge.tokens import Example
    from floor_suites.forge.training import with_adapter

    model = with_adapter(tiny_model(tmp_path, hybrid=hybrid), torch.device("cpu"))
    with torch.no_grad():  # At their usual size, random weights hardly attend to anything.
        for weight in model.parameters():
            weight.normal_(std=0.3)
    examples = [Example([*range(40), *range(n, 2 * n)], 40 + n - 5) for n in (9, 300, 6, 280)]
    wanted = 0
    for tokens, reply_at, _ in examples:
        labels = torch.tensor([[-100] * reply_at + tokens[reply_at:]])
        wanted += 5 * model(input_ids=torch.tensor([tokens]), labels=labels).loss.item()
    losses = list(Reader(model, examples).losses(examples))
    assert sum(losses).item() == pytest.approx(wanted, rel=1e-4)
    assert len(losses) == (4 if hybrid else 2)


def test_a_model_is_taught_resumed_judged_and_then_earns_no_proof_from_its_lessons(
    command, base, floor, monkeypatch
):
    from floor_suites.forge import training

    def interrupted(state, path):
        save(state, path)
        raise KeyboardInterrupt

    flags, save = ("--base", base, *FLAGS, "--epochs", 30, "--url", floor.url), training._save
    with monkeypatch.context() as patched:
        patched.setattr(training, "_SAVE_SECONDS", 1)
        patched.setattr(training, "_save", interrupted)
        assert command("forge", *flags, config=LAMP).status == 130
    assert {path.name for path in Path("out").glob("[!.]*")} == {"train.jsonl", "held-out.jsonl"}

    ran = command("forge", *flags)
    found, held = ran.json, ran.json["held_out"]
    assert "Going on from step" in ran.err
    assert (ran.status, found["verdict"], held["before"]) == (0, "BETTER", 0)
    assert found["trained"] + held["total"] == 60
    assert floor.get(f"reports/{found['report_id']}")["verdict"] == "BETTER"
    assert Path("out/adapter/adapter_model.safetensors").exists()
    assert "FROM ./tiny-out.gguf" in Path("out/Modelfile").read_text()
    assert found["digest"] in Path("out/README.md").read_text()

    tested = command("test", "--model", found["model"], "--json").json
    sources = [event.get("case_source") for event in tested["events"]]
    assert sources.count("trained") == found["trained"]
    assert tested["untaught"]["passed"] == held["after"]
    assert "already holds" in command("forge", *flags).err


def test_a_hybrid_that_has_learnt_nothing_is_shipped_but_is_no_gain(command, tmp_path):
    base = tiny_model(tmp_path / "hybrid", hybrid=True)
    ran = command("forge", "--base", base, *FLAGS, "--budget", "0.0001", config=LAMP)
    assert (ran.status, ran.json["verdict"], ran.json["examples"] <= 6) == (1, "NO_GAIN", True)
    [forged] = read_data(Path("granite-test.trained.json"))["models"]
    assert (forged["digest"], Path(ran.json["model"]).exists()) == (ran.json["digest"], True)


def without_tools(folder, monkeypatch):
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{{ m.content }}{% endfor %}"
    )


def pickled(folder, monkeypatch):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")


def cut_short(folder, monkeypatch):
    (folder / "model.safetensors").write_bytes(b"\0" * 100)


def full_disk(folder, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10**7))


def little_memory(folder, monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda kind: (10**8, 10**8))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (without_tools, "no place for tools"),
        (pickled, "safetensors"),
        (cut_short, "cannot be read"),
        (full_disk, "of disk free"),
        (little_memory, "of memory are available"),
        (lambda folder, _: shutil.rmtree(folder), "copy"),
    ],
)
def test_what_would_stop_it_is_said_before_anything_is_written(
    command, base, tmp_path, monkeypatch, spoil, cause
):
    spoil(shutil.copytree(base, tmp_path / "copy"), monkeypatch)
    ran = command("forge", "--base", tmp_path / "copy", *FLAGS, config=LAMP)
    assert (ran.status, cause in ran.err, Path("out").exists()) == (2, True, False), ran.err
