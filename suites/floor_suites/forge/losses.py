"""Computes the loss of examples that start alike, with as little work as the model allows."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from os.path import commonprefix
from typing import Any

import torch
from torch.nn.functional import cross_entropy

from floor_suites.forge.tokens import Example

_TOKENS_AT_ONCE = 512  # This bounds the memory that a backward pass needs.


class Reader:
    """Reads what a sitting's examples share just once, and without gradients.

    The weights move a little during a sitting, and what was read is not renewed. A model with
    other layers than full attention, such as Mamba's, reads each example whole instead.
    """

    def __init__(self, model: Any, examples: Sequence[Example]) -> None:
        self._model = model
        # The last token before a reply is read again, since it predicts the first of the reply.
        prompts = [each.tokens[: each.reply_at - 1] for each in examples]
        start = commonprefix(prompts)  # noqa: RUF071
        is_short = all(len(each.tokens) - len(start) <= 2 * _TOKENS_AT_ONCE for each in examples)
        self._shared = len(start) if is_short and _attends_to_all(model.config) else 0
        if self._shared:
            model.activation_checkpointing_disable()
            with torch.no_grad():
                read = model(input_ids=self._row(start), use_cache=True, logits_to_keep=1)
            self._cache = read.cache
        else:
            model.activation_checkpointing_enable({"use_reentrant": False})

    def losses(self, examples: Sequence[Example]) -> Iterator[torch.Tensor]:
        """Parts of the replies' weighted loss. Take each backward before the next."""
        pack: list[Example] = []
        for example in examples:
            size = sum(len(each.tokens) - self._shared for each in [*pack, example])
            if pack and (size > _TOKENS_AT_ONCE or not self._shared):
                yield self._loss(pack)
                pack = []
            pack.append(example)
        if pack:
            yield self._loss(pack)

    def _loss(self, pack: list[Example]) -> torch.Tensor:
        """The examples stand in one row with no padding, and a mask keeps them apart."""
        places = [
            (owner, at, each.tokens[at], each.tokens[at + 1], at + 1 >= each.reply_at)
            for owner, each in enumerate(pack)
            for at in range(self._shared, len(each.tokens) - 1)
        ]
        owners, positions, tokens, following, is_reply = self._row(places)[0].T
        inputs: dict[str, Any] = {"use_cache": False}
        if self._shared:
            sees = (owners[:, None] == owners) & (positions[:, None] >= positions)
            sees = torch.cat([sees.new_ones(len(sees), self._shared), sees], dim=1)
            mask = torch.where(sees, 0, -torch.inf).to(self._model.dtype)
            inputs = {
                "cache": deepcopy(self._cache),
                "position_ids": positions[None],
                "attention_mask": mask[None, None],
            }
        kept = is_reply.nonzero()[:, 0]
        logits = self._model(input_ids=tokens[None], logits_to_keep=kept, **inputs).logits[0]
        weights = [
            each.weight if at > each.reply_at else 1.0
            for each in pack
            for at in range(each.reply_at, len(each.tokens))
        ]
        losses = cross_entropy(logits.float(), following[kept], reduction="none")
        return (losses * self._row(weights)[0]).sum()

    def _row(self, values: Sequence[Any]) -> torch.Tensor:
        return torch.tensor([values], device=self._model.device)


def _attends_to_all(config: Any) -> bool:
    kinds = getattr(config, "layer_types", None)
    if kinds:
        return set(kinds) <= {"attention", "full_attention"}
    return not getattr(config, "sliding_window", None)
