import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rondel import Tokens


def write(path, tokens, as_npy):
    with path.open("wb") as file:
        (np.save if as_npy else lambda file, tokens: tokens.tofile(file))(file, tokens)
    return path


@given(
    st.lists(st.tuples(st.integers(0, 12), st.booleans()), min_size=1, max_size=4),
    st.sampled_from(["u1", "<u2", ">u2", "<i4", "<u8"]),
    st.integers(1, 5),
)
def test_windows_tile_each_file(tmp_path_factory, files, dtype, length):
    folder, paths, expected = tmp_path_factory.mktemp("tokens"), [], []
    for number, (size, as_npy) in enumerate(files):
        tokens = np.arange(50 * number, 50 * number + size).astype(dtype)
        # Bare files are called .npy too, as OLMo's are.
        paths.append(write(folder / f"{number}.npy", tokens, as_npy))
        expected += tokens[: size // length * length].reshape(-1, length).tolist()
    windows = Tokens(paths, dtype, length)
    assert ([window.tolist() for window in windows], len(windows)) == (expected, len(expected))


def test_a_pickle_holds_paths_and_no_token(tmp_path):
    path = write(tmp_path / "web.bin", np.arange(100_000, dtype="u4"), as_npy=False)
    windows = Tokens(path, "u4", 4)
    windows[0][:] = 9  # a window is the caller's own
    pickled = pickle.dumps(windows)
    assert len(pickled) < 1000
    assert pickle.loads(pickled)[0].tolist() == [0, 1, 2, 3]
    assert pickle.loads(pickled)[-1].tolist() == [99_996, 99_997, 99_998, 99_999]


def test_there_may_be_more_files_than_a_process_can_open(tmp_path):
    paths = [write(tmp_path / str(n), np.array([n], "u2"), as_npy=False) for n in range(1500)]
    assert [window[0] for window in Tokens(paths, "u2", 1)] == list(range(1500))


def test_errors_name_the_cause(tmp_path):
    npy = write(tmp_path / "a.npy", np.arange(8, dtype="u4"), as_npy=True)
    bare = write(tmp_path / "b.bin", np.arange(3, dtype="u2"), as_npy=False)
    stale = Tokens(bare, "u2", 1)
    bare.write_bytes(bytes(10))
    for call, error, message in [
        (lambda: Tokens(npy, "u2", 2), ValueError, "holds uint32; expected uint16"),
        (lambda: Tokens(bare, "u4", 2), ValueError, "has 10 bytes"),
        (lambda: Tokens(npy, "f4", 2), TypeError, "integers"),
        (lambda: Tokens(npy, "u4", 0), ValueError, "length is 0"),
        (lambda: Tokens({npy}, "u4", 2), TypeError, "sort it"),
        (lambda: Tokens(tmp_path.glob("*.none"), "u4", 2), ValueError, "no paths"),
        (lambda: Tokens(tmp_path / "none", "u4", 2), FileNotFoundError, "none"),
        (lambda: Tokens(npy, "u4", 2)[4], IndexError, "window 4"),
        (lambda: stale[0], ValueError, "had 6 bytes, but now has 10"),
    ]:
        with pytest.raises(error, match=message):
            call()
