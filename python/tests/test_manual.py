import doctest
import re
import shutil
from pathlib import Path

import pytest

import rondel
from rondel import MixedDataset, Packed, Packing, Recipe, ShardSampler, bwt

ROOT = Path(__file__).parents[2]
PUBLISHED = [ROOT / "python/README.md", *ROOT.glob("crates/*/README.md")]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def check_examples(text, names):
    examples = doctest.DocTestParser().get_doctest(text, names, "examples", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert (results.failed, results.attempted > 0) == (0, True)


@pytest.mark.parametrize(
    "value", [rondel, bwt, MixedDataset, Packed, Packing, Recipe, ShardSampler]
)
def test_the_docstrings_run(value):
    check_examples(value.__doc__, vars(rondel) | vars(bwt))


@pytest.mark.parametrize(
    "page", ["python/README.md", "docs/python.md", "docs/packing.md", "docs/recipes.md"]
)
def test_the_manual_runs(page, tmp_path, monkeypatch):
    """The training jobs need the frameworks, so `examples/test_manual.py` runs those."""
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    check_examples(read(page).replace("\n```", "\n\n```"), {})


def local_links(page):
    return re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read(page))


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for path, anchor in local_links(page):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", read(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in titles]


@pytest.mark.parametrize("page", PUBLISHED, ids=lambda page: page.parent.name)
def test_published_readmes_need_no_checkout(page):
    assert local_links(page) == []
