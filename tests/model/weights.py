"""Fetches a small Granite model from Hugging Face and converts it to a Q8_0 GGUF, once.

llama.cpp's own converter needs PyTorch, and is not in `gguf`, the package that its makers publish.
"""

import json
import os
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

REPOSITORY = "ibm-granite/granite-4.0-350m"

_OUTER_NAMES = {"model.embed_tokens": "token_embd", "model.norm": "output_norm"}
_LAYER_NAMES = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "shared_mlp.output_linear": "ffn_down",
}


def granite_gguf(cache: Path) -> Path:
    target = cache / "granite-4.0-350m-Q8_0.gguf"
    if not target.exists():
        source = Path(snapshot_download(REPOSITORY))
        cache.mkdir(parents=True, exist_ok=True)
        partial = target.with_suffix(f".{os.getpid()}.partial")
        _convert(source, partial)
        partial.replace(target)
    return target


def _convert(source, target):
    config = json.loads((source / "config.json").read_text())
    # Its class is a hybrid's, but with attention in every layer it is a plain Granite.
    assert set(config["layer_types"]) == {"attention"}
    writer = gguf.GGUFWriter(target, "granite")
    _add_shape(writer, config)
    _add_tokenizer(writer, source, config)
    for name, tensor in sorted(_tensors(source, config), key=lambda named: named[0]):
        if tensor.ndim == 1:
            writer.add_tensor(f"{name}.weight", tensor)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(f"{name}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_name(REPOSITORY)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer, source, config):
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    tokens = {
        number: (text, gguf.TokenType.NORMAL)
        for text, number in tokenizer["model"]["vocab"].items()
    }
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[number] for number in range(config["vocab_size"])), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template((source / "chat_template.jinja").read_text())


def _tensors(source, config):
    for name, stored in safetensors.deserialize((source / "model.safetensors").read_bytes()):
        assert stored["dtype"] == "BF16"  # The upper half of a float32, which NumPy lacks.
        bits = np.frombuffer(stored["data"], np.uint16).astype(np.uint32) << 16
        tensor = bits.view(np.float32).reshape(stored["shape"])
        name = name.removesuffix(".weight")
        if name in _OUTER_NAMES:
            yield _OUTER_NAMES[name], tensor
            continue
        _, _, layer, part = name.split(".", 3)
        if part == "self_attn.q_proj":
            yield f"blk.{layer}.attn_q", _interleave(tensor, config["num_attention_heads"])
        elif part == "self_attn.k_proj":
            yield f"blk.{layer}.attn_k", _interleave(tensor, config["num_key_value_heads"])
        elif part == "shared_mlp.input_linear":
            gate, up = np.split(tensor, 2)
            yield f"blk.{layer}.ffn_gate", gate
            yield f"blk.{layer}.ffn_up", up
        else:
            yield f"blk.{layer}.{_LAYER_NAMES[part]}", tensor


def _interleave(tensor, heads):
    """llama.cpp rotates neighbouring rows of a head; Transformers rotates its two halves."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
