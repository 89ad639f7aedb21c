"""Fetches a model into the hub's own cache: `python hub_script.py OWNER/NAME WANTED`.

WANTED is `safetensors`, `any` or `:QUANTISATION`. Each line that it prints is a JSON pair of a
kind and a text. It may run on a Python that has huggingface_hub and none of our packages.
"""

import json
import re
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

import huggingface_hub as hf
from huggingface_hub import constants, errors
from huggingface_hub.utils.tqdm import disable_progress_bars

_WEIGHTS = re.compile(r"model[^/]*\.safetensors")
_BESIDE = re.compile(
    r"((generation_|tokenizer_)?config|tokenizer|vocab|added_tokens|special_tokens_map"
    r"|chat_template|model\.safetensors\.index)\.json|(merges|vocab)\.txt|tokenizer\.model"
    r"|(additional_chat_templates/)?\w+\.jinja|(?i:readme|licen[cs]e|notice)(\.md|\.txt)?"
)
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")


class Refusal(Exception):
    pass


def choose(repo: str, names: Collection[str], wanted: str) -> list[str]:
    """The files to fetch. Of a GGUF in several parts, the first comes first."""
    # A projector for images is no language model.
    ggufs = sorted(name for name in names if name.endswith(".gguf") and "mmproj" not in name)
    if wanted.startswith(":") or (ggufs and wanted == "any"):
        models = list(dict.fromkeys(_PART.sub("", name) for name in ggufs))
        for kind in ("Q8_0", "Q4_K_M", "") if wanted == "any" else (wanted[1:],):
            ending = rf"(?i)(^|[-._/]){re.escape(kind)}\.gguf$" if kind else ""
            if len(fits := [model for model in models if re.search(ending, model)]) == 1:
                return [name for name in ggufs if _PART.sub("", name) == fits[0]]
        raise Refusal(
            f"name one GGUF of {repo} by the end of its name, as in hf:{repo}:Q4_K_M; "
            f"it has {', '.join(models) or 'none'}"
        )
    if not (weights := sorted(filter(_WEIGHTS.fullmatch, names))):
        raise Refusal(f"{repo} has no model.safetensors; other formats can run code")
    return [*weights, *filter(_BESIDE.fullmatch, names)]


def _fetch(repo: str, wanted: str) -> Path:
    try:
        kept = Path(hf.snapshot_download(repo, local_files_only=True, allow_patterns=[]))
    except errors.LocalEntryNotFoundError:
        kept = None
    here = [str(path.relative_to(kept)) for path in kept.rglob("*")] if kept else []
    try:
        listed = hf.list_repo_tree(repo, recursive=True)
        sizes = {each.path: each.size for each in listed if isinstance(each, hf.RepoFile)}
    except Exception as error:
        if _status(error) in (401, 403, 404) or not kept or not _has_weights(here):
            raise
        _say("tell", f"the hub cannot be reached, so the copy of {repo} that is here is used")
        return _found(kept, choose(repo, here, wanted))
    names = choose(repo, sizes, wanted)
    if needed := sum(sizes[name] for name in names if name not in here):
        cache = Path(constants.HF_HUB_CACHE).absolute()
        free = shutil.disk_usage(next(filter(Path.exists, (cache, *cache.parents)))).free
        if free < needed:
            raise Refusal(
                f"{repo} needs {needed / 1e6:,.0f} MB, and {cache} has {free / 1e6:,.0f} MB free; "
                "make room, or set HF_HOME"
            )
        _say("tell", f"fetching {repo}, {needed / 1e6:,.0f} MB, into {cache}")
    else:
        disable_progress_bars()
    return _found(Path(hf.snapshot_download(repo, allow_patterns=names)), names)


def _has_weights(names: Collection[str]) -> bool:
    return any(name.endswith((".gguf", ".safetensors")) for name in names)


def _found(folder: Path, names: list[str]) -> Path:
    return folder / names[0] if names[0].endswith(".gguf") else folder


def _status(error: Exception) -> int | None:
    return error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None


def _say(kind: str, text: object) -> None:
    print(json.dumps([kind, str(text)]), flush=True)


def _main(repo: str, wanted: str) -> None:
    try:
        _say("found", _fetch(repo, wanted))
    except (Refusal, errors.HFValidationError) as refusal:
        _say("refused", refusal)
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        if _status(error) in (401, 403, 404):
            advice = "check its name; a private or gated model needs HF_TOKEN"
            _say("refused", f"the hub has no model {repo} for us; {advice}")
        else:
            _say("failed", f"{repo} could not be fetched: {' '.join(str(error).split())}")


if __name__ == "__main__":
    _main(*sys.argv[1:])
