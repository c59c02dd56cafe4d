"""Packed rows against the tools that write token files and data sets."""

import pickle

import numpy as np
import pytest
import torch
from datasets import Dataset, concatenate_datasets
from tiny import chats, texts

import rondel
import rondel.torch


def write_megatron(prefix, documents, dtype=np.uint16):
    from megatron.core.datasets.indexed_dataset import IndexedDatasetBuilder

    builder = IndexedDatasetBuilder(f"{prefix}.bin", dtype)
    for tokens in documents:
        builder.add_document(torch.tensor(tokens), [len(tokens) // 2, (len(tokens) + 1) // 2])
    builder.finalize(f"{prefix}.idx")
    return str(prefix)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.int64])
def test_what_megatron_writes_is_read(dtype, tmp_path):
    documents = rondel.Documents(write_megatron(tmp_path / "a", texts(50, 30), dtype))
    assert ([it.tolist() for it in documents], documents.dtype) == (texts(50, 30), dtype)


@pytest.mark.parametrize("size", [2, 4])
def test_what_datatrove_writes_is_read(size, tmp_path):
    from datatrove.pipeline.tokens.tokenizer import TokenizedFile

    options = {"save_loss_metadata": True, "tokenizer_name_or_path": "gpt2", "token_size": size}
    file = TokenizedFile(str(tmp_path), "a.ds", **options)
    for tokens in texts(50, 30):
        file.write(tokens, np.array(tokens) % 2 == 0)
    file.close()
    documents = rondel.Documents(tmp_path / "a.ds")
    assert [it.tolist() for it in documents] == texts(50, 30)
    for row in rondel.Packed(documents, 32, pad=1):
        kept = (row["input_ids"] % 2 == 0) & (row["position_ids"] > 0)
        assert np.array_equal(row["labels"], np.where(kept, row["input_ids"], -100))


@pytest.mark.parametrize(
    "view",
    [
        lambda it: it,
        lambda it: it.remove_columns("labels").with_format("torch"),
        lambda it: concatenate_datasets([it, it.select(range(5, 20))]).shuffle(1),
        lambda it: it.with_transform(
            lambda rows: {"input_ids": [t[1:] for t in rows["input_ids"]]}
        ),
    ],
)
def test_a_hugging_face_data_set_packs_as_its_rows_do(view):
    tokens = texts(50, 30)
    data = view(
        Dataset.from_dict({"input_ids": tokens, "labels": [[-100, *t[:0:-1]] for t in tokens]})
    )
    rows = (
        pickle.loads(pickle.dumps(rondel.Packed(data, 16)))
        if data.format["type"] is None
        else rondel.Packed(data, 16)
    )
    plain = rondel.Packed(list(data), 16)
    np.testing.assert_equal(list(rows), list(plain))
    assert repr(rows) == repr(plain)


@pytest.mark.parametrize("column", ["completion_mask", "attention_mask"])
def test_the_masks_of_a_data_set_count_as_those_of_its_rows_do(column):
    masked = Dataset.from_list(chats(50, 16)).rename_column("completion_mask", "mask")
    plain = Dataset.from_dict({"input_ids": texts(5, 9)})
    data = concatenate_datasets([masked.rename_column("mask", column), plain]).shuffle(1)
    np.testing.assert_equal(list(rondel.Packed(data, 16)), list(rondel.Packed(list(data), 16)))
    with pytest.raises(ValueError, match="document 0 is several"):
        rondel.Packed(Dataset.from_dict({"input_ids": [[1, 2]], "seq_lengths": [[1, 1]]}), 16)


def test_a_resume_refuses_changed_documents_or_arguments():
    def sampler(documents, **options):
        rows = rondel.Packed(documents, 8, **options)
        return rondel.torch.Sampler(
            rondel.MixedDataset({"web": rows}, rondel.Mix({"web": 1}), seed=1), 1
        )

    documents = [[1] * 8, [2] * 5, [3] * 3]
    state = sampler(documents).state_dict(1)
    sampler(documents).load_state_dict(state)
    for changed in (sampler(documents[::-1]), sampler(documents, long="drop")):
        with pytest.raises(ValueError, match="'web' has changed"):
            changed.load_state_dict(state)
        changed.load_state_dict({name: state[name] for name in ("plan", "turn", "batches")})
