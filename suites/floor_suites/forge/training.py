"""Trains a LoRA adapter, on whatever devices Accelerate finds. It can be stopped and resumed."""

import math
import re
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast_object_list, set_seed
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from transformers import AutoModelForCausalLM

from floor_contract.errors import BadInput
from floor_suites.clipping import clipped
from floor_suites.files.writing import writing_to
from floor_suites.forge.losses import Reader
from floor_suites.forge.tokens import Example
from floor_suites.reporting import Tell

RANK, LEARNING_RATE, EXAMPLES_A_STEP = 16, 3e-4, 4
_WARM_UP_STEPS = 4
_SAVE_SECONDS = 30
# Mamba's fused kernels read this weight directly, and a router's adapter would unsettle experts.
_LEFT_ALONE = re.compile(r"\.(mamba\.out_proj|router\.\w+)$")
_LONGEST_PREPARATION = timedelta(hours=12)


@dataclass(frozen=True)
class Training:
    base: Path
    sittings: list[list[Example]]
    checkpoint: Path
    seed: int = 0
    budget_seconds: float = math.inf


def assist() -> None:
    """The part of each process but the first under `accelerate launch`."""
    accelerator = _accelerator()
    _train(broadcast_object_list([None])[0], accelerator, lambda line: None)


def train(training: Training, tell: Tell) -> tuple[Any, int]:
    """The model with its adapter, and how many examples it saw."""
    accelerator = _accelerator()
    broadcast_object_list([training])
    return _train(training, accelerator, tell)


def with_adapter(base: Path, device: torch.device) -> Any:
    is_fast = device.type == "cuda" and torch.cuda.is_bf16_supported()
    try:
        model = AutoModelForCausalLM.from_pretrained(
            base,
            dtype=torch.bfloat16 if is_fast else torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
        )
    except Exception as error:  # Its errors share no base class.
        raise BadInput(f"the model cannot be loaded: {clipped(str(error), 300)}") from None
    lora = LoraConfig(
        task_type="CAUSAL_LM",
        r=RANK,
        lora_alpha=2 * RANK,
        target_modules="all-linear",
        exclude_modules=[n for n, _ in model.named_modules() if _LEFT_ALONE.search(n)] or None,
    )
    return get_peft_model(model, lora).to(device).train()


def _accelerator() -> Accelerator:
    return Accelerator(kwargs_handlers=[InitProcessGroupKwargs(timeout=_LONGEST_PREPARATION)])


def _train(training: Training, accelerator: Accelerator, tell: Tell) -> tuple[Any, int]:
    set_seed(training.seed)
    model = with_adapter(training.base, accelerator.device)
    weights = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(weights, weight_decay=0, fused=True)
    steps = [
        (number, sitting[start::count])
        for number, sitting in enumerate(training.sittings)
        for count in [-(-len(sitting) // EXAMPLES_A_STEP)]
        for start in range(count)
    ]
    done, seconds = 0, 0.0
    if training.checkpoint.exists():
        saved = torch.load(training.checkpoint, map_location="cpu", weights_only=True)
        set_peft_model_state_dict(model, saved["adapter"])
        optimizer.load_state_dict(saved["optimizer"])
        done, seconds = saved["done"], saved["seconds"]
        tell(f"Going on from step {done} of {len(steps)}.")
    began, saved_at, read, losses = time.monotonic() - seconds, seconds, None, []

    def share() -> float:
        return max(done / len(steps), seconds / training.budget_seconds)

    while share() < 1:
        number, examples = steps[done]
        if read != number:
            read, reader = number, Reader(model, training.sittings[number])
        rate = LEARNING_RATE * min((done + 1) / _WARM_UP_STEPS, 1 - share())
        losses.append(_step(reader, examples, optimizer, rate, accelerator))
        # All processes go by one clock, so that they stop at the same step.
        done, [seconds] = done + 1, broadcast_object_list([time.monotonic() - began])
        if accelerator.is_main_process and (seconds - saved_at > _SAVE_SECONDS or share() >= 1):
            state = {"adapter": get_peft_model_state_dict(model), "done": done, "seconds": seconds}
            _save(state | {"optimizer": optimizer.state_dict()}, training.checkpoint)
            left = max(seconds / share() - seconds, 0) / 60
            loss = sum(losses) / len(losses)
            tell(f"Step {done} of {len(steps)}: loss {loss:.3f}; about {left:.0f} min left.")
            saved_at, losses = seconds, []
    return model, sum(len(examples) for _, examples in steps[:done])


def _step(
    reader: Reader, examples: list[Example], optimizer: Any, rate: float, accelerator: Accelerator
) -> float:
    [group] = optimizer.param_groups
    tokens, total = sum(len(each.tokens) - each.reply_at for each in examples), 0.0
    for loss in reader.losses(examples[accelerator.process_index :: accelerator.num_processes]):
        (loss / tokens).backward()
        total += loss.item() / tokens
    for weight in group["params"] if accelerator.num_processes > 1 else ():
        own = torch.zeros_like(weight) if weight.grad is None else weight.grad
        weight.grad = accelerator.reduce(own, "sum")
    if not torch.nn.utils.clip_grad_norm_(group["params"], 1.0).isfinite():
        raise BadInput("training has diverged; try another --seed, or another base")
    group["lr"] = rate
    optimizer.step()
    optimizer.zero_grad()
    return total


def _save(state: dict[str, Any], path: Path) -> None:
    draft = path.with_suffix(".partial")
    with writing_to(path), draft.open("wb") as file:
        torch.save(state, file)
    draft.replace(path)
