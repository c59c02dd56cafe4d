import doctest
import re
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
    "page", ["README.md", "python/README.md", "docs/python.md", "docs/packing.md"]
)
def test_the_manual_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_examples(read(page).replace("\n```", "\n\n```"), {})


def test_the_recipes_are_lines_of_the_examples():
    def lines(code):
        return {line.strip() for line in code.splitlines()} - {"..."}

    recipes = re.findall(
        r"(examples/\w+\.py)[^#]*?```python\n(.*?)```",
        read("docs/python.md") + read("docs/training.md"),
        re.S,
    )
    assert len(recipes) >= 8
    for example, recipe in recipes:
        assert lines(recipe) <= lines(read(example))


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
