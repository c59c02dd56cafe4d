"""Packing against its rivals: pack.py TARGET. Prints what `report.py` reads."""

import contextlib
import json
import multiprocessing
import re
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import seqpacker
from timing import versus

import rondel

LENGTH = 4096
RANDOM = np.random.default_rng(1)


def log_normal(documents: int, median: int = 400) -> np.ndarray:
    return RANDOM.lognormal(np.log(median), 1.1, documents).astype(np.int64) + 1


def kernel_files(tar: Path, documents: int) -> np.ndarray:
    """Drawn from the sizes of the files at the start of Linux's source, at 4 bytes a token."""
    sizes = []
    with tarfile.open(tar) as archive, contextlib.suppress(tarfile.ReadError):
        sizes.extend(-(-member.size // 4) for member in archive if member.size)
    return RANDOM.choice(sizes, documents)


def pack(who: str, lengths: np.ndarray) -> object:
    if who == "rondel":
        return rondel.Packing(lengths, LENGTH)
    return seqpacker.Packer(LENGTH, "obfd").pack_flat(lengths)


def growth(who: str, path: Path) -> float:
    def status(name: str) -> int:
        return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    lengths = np.load(path)
    before = status("VmRSS")
    pack(who, lengths)
    return status("VmHWM") - before


def peak(who: str, lengths: np.ndarray, folder: Path) -> float:
    """The memory beyond the lengths, in a new process."""
    np.save(folder / "lengths.npy", lengths)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(growth, [who, folder / "lengths.npy"])


def from_lengths(kind: str, lengths: np.ndarray, folder: Path, listed: bool = False) -> None:
    """seqpacker takes no document longer than a row, so both get the lengths cut short."""
    lengths = np.minimum(lengths, LENGTH)
    order, cuts = pack("seqpacker", lengths)
    assert (len(order), len(cuts) + 1) == (len(lengths), len(pack("rondel", lengths)))
    work = f"Pack {kind}"
    sides = (lambda: pack("seqpacker", lengths), lambda: pack("rondel", lengths))
    memory = [peak(who, lengths, folder) for who in ("seqpacker", "rondel")]
    more = dict(zip(["Its memory", "Rondel's memory"], memory, strict=True))
    versus(work, "`seqpacker`, as flat arrays", *sides, 1, 10, 5, more)
    if listed:
        sides = (
            lambda: seqpacker.pack_sequences(lengths, LENGTH, "obfd").bins,
            lambda: list(pack("rondel", lengths)),
        )
        versus("The same, and list every row", "`seqpacker`, as lists", *sides, 1, rounds=5)


def at_scale(folder: Path) -> None:
    lengths = log_normal(10**8)
    tenths = np.split(lengths, 10)
    sides = (lambda: [pack("rondel", it) for it in tenths], lambda: pack("rondel", lengths))
    more = {"Rondel's memory": peak("rondel", lengths, folder)}
    versus("Pack 10⁸ log-normal lengths", "Rondel on ten tenths", *sides, 1, 1 / 1.5, 5, more)


def first_batch() -> None:
    """By default TRL packs each 1,000 documents apart. In one batch, its rule is ours."""
    import datasets
    import pyarrow as pa
    from trl import pack_dataset

    datasets.disable_progress_bars()
    offsets = np.cumsum([0, *log_normal(10**6, median=100)]).astype(np.int32)
    tokens = RANDOM.integers(0, 50_000, offsets[-1], np.int32)
    column = pa.ListArray.from_arrays(offsets, tokens)
    data = datasets.Dataset(pa.table({"input_ids": column}), fingerprint="lengths")

    def theirs(**options: None) -> datasets.Dataset:
        rows = pack_dataset(data, LENGTH, "bfd_split", options)
        assert len(rows[:8]["input_ids"]) == 8
        return rows

    def ours() -> list[dict[str, np.ndarray]]:
        rows = rondel.MixedDataset([rondel.Packed(data, LENGTH)], rondel.Mix([1]), seed=1)
        return rows.__getitems__(range(8))

    assert len(theirs(batch_size=None)) == len(rondel.Packed(data, LENGTH))
    work = "From a data set of 10⁶ documents to the first batch"
    versus(work, "TRL's `pack_dataset`", theirs, ours, 1, 50, 3)


def shuffled_rows(folder: Path) -> None:
    """Both give tokens, labels and positions. Megatron concatenates, and adds a loss mask."""
    import torch
    from megatron.core.datasets.gpt_dataset import GPTDataset, GPTDatasetConfig
    from megatron.core.datasets.indexed_dataset import IndexedDataset, IndexedDatasetBuilder
    from megatron.core.datasets.utils import Split
    from megatron.core.tokenizers import MegatronTokenizer

    torch.set_num_threads(1)
    prefix, lengths = str(folder / "web"), log_normal(200_000)
    builder = IndexedDatasetBuilder(f"{prefix}.bin", np.uint16)
    for length in lengths.tolist():
        builder.add_document(np.append(RANDOM.integers(1, 50_000, length - 1), 50_256), [length])
    builder.finalize(f"{prefix}.idx")
    tokenizer = MegatronTokenizer.from_pretrained(
        metadata_path={"library": "null-text"}, vocab_size=50_257
    )
    assert tokenizer.eod == 50_256
    ours = rondel.MixedDataset(
        [rondel.Packed(rondel.Documents(prefix), LENGTH)], rondel.Mix([1]), seed=1
    )
    for work, reset in [("A shuffled row of 4,096", False), ("The same", True)]:
        config = GPTDatasetConfig(
            random_seed=1,
            sequence_length=LENGTH,
            tokenizer=tokenizer,
            reset_position_ids=reset,
            reset_attention_mask=False,
            eod_mask_loss=reset,
            create_attention_mask=False,
        )
        documents = np.arange(len(lengths), dtype=np.int32)
        theirs = GPTDataset(IndexedDataset(prefix), prefix, documents, None, Split.train, config)
        assert abs(len(theirs) / len(ours) - 1) < 0.001
        assert len(theirs[0]["tokens"]) == len(ours[0]["input_ids"]) == LENGTH
        assert (theirs[0]["position_ids"][-1] < LENGTH - 1) == reset
        sides = [lambda it=it: all(it[row] for row in range(10_000)) for it in (theirs, ours)]
        baseline = "`GPTDataset`" + ", with positions for each document" * reset
        versus(work, baseline, *sides, 10_000, 3)


def boundaries(folder: Path) -> None:
    """The file is in memory. Each side maps it anew."""
    ends = np.cumsum(log_normal(10**6))
    tokens = RANDOM.integers(1, 50_000, ends[-1], np.uint16)
    tokens[ends - 1] = 50_256
    tokens.tofile(path := folder / "bare.bin")
    del tokens

    def theirs() -> np.ndarray:
        return np.flatnonzero(np.memmap(path, np.uint16, "r") == 50_256)

    def ours(cache: Path | None = None) -> rondel.Documents:
        return rondel.Documents(path, np.uint16, eos=50_256, cache=cache)

    def packed(cache: Path | None = None) -> rondel.Packed:
        return rondel.Packed(ours(cache), LENGTH, cache=cache)

    assert np.array_equal(theirs() + 1, np.cumsum(ours().lengths))
    work = f"Find 10⁶ documents in {ends[-1] / 1e6:.0f} million tokens"
    versus(work, "`np.flatnonzero`", theirs, ours, 1, 2)
    cache = folder / "cache"
    assert list(packed(cache).packing) == list(packed(cache).packing) == list(packed().packing)
    versus(
        "Open and pack those from the cache", "Rondel with none", packed, lambda: packed(cache), 1
    )


def main(target: Path, folder: Path) -> None:
    print(json.dumps("pack"))
    source = target / "corpora/source-500"
    from_lengths("10⁶ log-normal lengths", log_normal(10**6), folder, listed=True)
    from_lengths("10⁷ log-normal lengths", log_normal(10**7), folder)
    from_lengths("10⁶ lengths of source files", kernel_files(source, 10**6), folder)
    from_lengths("10⁷ lengths of source files", kernel_files(source, 10**7), folder)
    at_scale(folder)
    first_batch()
    shuffled_rows(folder)
    boundaries(folder)


if __name__ == "__main__":
    with TemporaryDirectory(dir=sys.argv[1]) as temporary:
        main(Path(sys.argv[1]), Path(temporary))
