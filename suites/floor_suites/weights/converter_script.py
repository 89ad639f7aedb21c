"""Runs llama.cpp's converter with no way to a model's own code, or to a pickle.

`python converter_script.py CONVERTER ARGUMENT...`. The converter trusts the code of some
tokenizers. This may run on a Python that has PyTorch and none of our packages.
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch


def _refuse(*_: object, **__: object) -> NoReturn:
    sys.exit("the model needs its own code or a pickle, and neither is ever loaded")


def _convert(script: Path) -> None:
    sys.path.append(str(script.parent))
    converter = import_module(script.stem)
    own = converter.GraniteHybridModel.get_attn_layers

    def attention_layers(model: Any) -> Any:
        """Transformers now calls Granite's `attention` layers `full_attention`."""
        kinds = model.hparams.get("layer_types") or []
        return [at for at, kind in enumerate(kinds) if kind == "full_attention"] or own(model)

    converter.GraniteHybridModel.get_attn_layers = attention_layers
    converter.main()


if __name__ == "__main__":
    # `patch` fails where a name is missing, so a later release cannot undo this unseen.
    with (
        patch("transformers.dynamic_module_utils.get_cached_module_file", _refuse),
        patch("torch.load", _refuse),
    ):
        _convert(Path(sys.argv.pop(1)))
