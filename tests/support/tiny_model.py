"""A tiny Granite with random weights, and the real one's tokenizer and chat template."""

REAL = "ibm-granite/granite-4.0-350m"


def tiny_model(folder, *, hybrid=False, seed=0):
    """Saves it in the folder. A `hybrid` has Mamba and experts, as granite-4.0-h-tiny has."""
    import torch  # Collecting the tests should not take seconds.
    import transformers

    # llama.cpp knows a tokenizer by the ids that it gives, so the vocabulary cannot be cut.
    tokenizer = transformers.AutoTokenizer.from_pretrained(REAL)
    config = transformers.GraniteMoeHybridConfig(
        vocab_size=len(tokenizer),
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
        tie_word_embeddings=True,
        max_position_embeddings=32_768,
        hidden_size=64,
        intermediate_size=128,
        shared_intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=1,
        attention_multiplier=32**-0.5,
        layer_types=["mamba" if hybrid else "attention", "attention"],
        position_embedding_type="nope" if hybrid else "rope",
        num_local_experts=4 if hybrid else 0,
        num_experts_per_tok=2 if hybrid else 0,
        mamba_n_heads=2,
        mamba_d_head=64,
        mamba_d_state=16,
        mamba_chunk_size=32,
    )
    torch.manual_seed(seed)
    transformers.GraniteMoeHybridForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
