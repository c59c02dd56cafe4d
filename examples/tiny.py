"""For the tests: small models of real kinds, a tokenizer, and documents."""

import numpy as np
import torch
from tokenizers import Tokenizer, models
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast


def model(kind="llama", attention="sdpa", **options):
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "vocab_size": 1024}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2, "pad_token_id": 0}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **sizes | heads | options)
    return AutoModelForCausalLM.from_config(config, attn_implementation=attention)


def tokenizer():
    words = Tokenizer(models.WordLevel({"end": 0}, "end"))
    return PreTrainedTokenizerFast(tokenizer_object=words, eos_token="end", pad_token="end")


def texts(count, longest):
    random = np.random.default_rng(0)
    return [random.integers(10, 1000, size).tolist() for size in random.integers(1, longest, count)]


def chats(count, longest):
    """The later half of each is its answer."""
    return [
        {"input_ids": it, "completion_mask": [2 * at >= len(it) for at in range(len(it))]}
        for it in texts(count, longest)
    ]
