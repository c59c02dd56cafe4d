import gzip
import os
import pickle
import shutil
from pathlib import Path

import pytest

from rondel.bwt import Index

SAMPLES = Path(__file__).parents[2] / "crates/rondel/tests/samples/index"
LINES = (SAMPLES / "reads.fa").read_text().split()
READS = {name[1:]: bases for name, bases in zip(LINES[::2], LINES[1::2], strict=True)}


@pytest.fixture
def path(tmp_path):
    names = "".join(f"{name}\t{len(bases)}\n" for name, bases in READS.items())
    (tmp_path / "reads.fmd.len.gz").write_bytes(gzip.compress(names.encode()))
    return Path(shutil.copy(SAMPLES / "reads.fmd", tmp_path))


@pytest.mark.parametrize("samples", [None, SAMPLES / "reads.fmd.ssa"])
def test_a_region_is_a_slice_of_its_sequence(path, samples):
    index = pickle.loads(pickle.dumps(Index(path, samples=samples)))
    for number, (name, bases) in enumerate(READS.items()):
        assert index.fetch(name) == bases
        assert (
            index.fetch(name, reverse=True) == index.fetch(2 * number + 1) == index[2 * number + 1]
        )
        for start, stop in [(0, 0), (0, 1), (3, 12), (5, 9999)]:
            if start < len(bases):
                assert index.fetch(name, start, stop) == bases[start:stop]


def test_errors_name_the_cause(path):
    index, cut, swapped = Index(path), path.with_name("cut.ssa"), path.with_name("names")
    cut.write_bytes((SAMPLES / "reads.fmd.ssa").read_bytes()[:-1])
    swapped.write_text("".join(f"{name}\t7\n" for name in READS))
    for call, error, message in [
        (lambda: index.fetch("chr9"), ValueError, 'called "chr9"'),
        (lambda: index.fetch(32), IndexError, "no string 32"),
        (lambda: index.fetch("read1", 5, 3), ValueError, "ends before it starts"),
        (lambda: index.fetch("read1", 22, 30), ValueError, "only 22 bases"),
        (lambda: index.fetch("read1", -1), ValueError, "start is -1"),
        (lambda: Index(path, samples=cut).fetch(0), ValueError, r"cut\.ssa.*cut short"),
        (lambda: Index(path, names=swapped).fetch("read1"), ValueError, "add up to 112"),
        (lambda: Index(SAMPLES / "reads.fmd").fetch("read1"), ValueError, "no names"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_a_file_that_is_cut_short_while_open_is_an_error(path):
    index = Index(path)
    strings = iter(index)
    os.truncate(path, 0)
    for call in (
        lambda: index[0],
        lambda: index[:2],
        lambda: index.fetch(0),
        lambda: next(strings),
    ):
        with pytest.raises(ValueError, match="but now has 0"):
            call()
