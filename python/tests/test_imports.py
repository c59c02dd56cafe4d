"""Imports point one way: no files import each other, and no layer imports a higher one."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# From the highest layer to the lowest.
LAYERS = {
    "rondel": [
        ["bwt/decoder", "bwt/index"],
        ["bwt/table"],
        ["bwt/walk"],
        ["bwt/rows"],
        ["bwt/format"],
        ["bwt/error", "bwt/symbol"],
    ],
    "rondel-cli": [["commands"], ["tasks"], ["output"], ["input"]],
}
ENGINES = ["schedule", "mix", "queue", "bwt", "pack", "tokens"]


def paths(code):
    """Every path such as `a::b::C` in some Rust, with the braces of a `use` multiplied out."""
    code = re.sub(r"\s+", " ", code)
    while group := re.search(r"((?:\w+::)+)\{([^{}]*)\}", code):
        items = ", ".join(group[1] + item.strip() for item in group[2].split(",") if item.strip())
        code = code[: group.start()] + items + code[group.end() :]
    return [path.split("::") for path in re.findall(r"(?<![\w:])\w+(?:::\w+)+", code)]


def rust_imports(sources):
    """For each module, the others whose items it names. A `pub use` only forwards a name."""
    reexport = r"^pub(?:\(\w+\))? use [^;]*;"

    def resolve(module, path):
        if path[0] not in ("crate", "super") and (*module, path[0]) not in sources:
            return None
        for part in path:
            if part in ("crate", "super"):
                module = module[:-1] if part == "super" else ()
            elif (*module, part) in sources:
                module = (*module, part)
            elif part == "self":
                return None
            else:
                forwarded = paths(" ".join(re.findall(reexport, sources[module], re.M)))
                return next((resolve(module, it) for it in forwarded if it[-1] == part), module)
        return module

    def imports(module, code):
        named = paths(re.sub(reexport, "", code, flags=re.M))
        return {
            "/".join(it) for path in named if (it := resolve(module, path)) not in (None, module)
        }

    return {"/".join(module): imports(module, code) for module, code in sources.items()}


def crate(name):
    sources, folder = {}, ROOT / "crates" / name / "src"
    for file in folder.rglob("*.rs"):
        module = file.relative_to(folder).with_suffix("").parts
        module = module[:-1] if module[-1] in ("mod", "lib", "main") else module
        code = re.split(r"#\[cfg\(test\)\]\nmod tests \{", file.read_text("utf-8"))[0]
        sources[module] = "" if file.stem == "tests" else re.sub(r"//.*", "", code)
    return rust_imports(sources)


def reaches(imports, sources, targets):
    def inside(module, layers):
        return any(f"{module}/".startswith(f"{layer}/") for layer in layers)

    edges = [(module, other) for module, others in imports.items() for other in others]
    return [edge for edge in edges if inside(edge[0], sources) and inside(edge[1], targets)]


@pytest.mark.parametrize("name", ["rondel", "rondel-cli", "rondel-host", "rondel-py"])
def test_no_rust_files_import_each_other(name):
    TopologicalSorter(crate(name)).prepare()


def python_imports(sources):
    """For each module of the package, the others that it imports, in whichever way."""

    def named(node):
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            module = ".".join(filter(None, ["rondel" if node.level else "", node.module]))
            return [f"{module}.{alias.name}" for alias in node.names]
        return []

    def imports(code):
        paths = (
            f"{name}.".split(".") for node in ast.walk(ast.parse(code)) for name in named(node)
        )
        inner = {path[1] for path in paths if path[0] == "rondel"} - {"_native"}
        return {name if name in sources else "__init__" for name in inner}

    return {module: imports(code) for module, code in sources.items()}


def test_no_python_files_import_each_other():
    files = (ROOT / "python/rondel").glob("*.py")
    found = python_imports({file.stem: file.read_text("utf-8") for file in files})
    TopologicalSorter(found).prepare()
    assert [module for module, others in found.items() if "_readers" in others] == ["torch"]


@pytest.mark.parametrize(
    "line",
    [
        "from rondel import _a",
        "from rondel import (\n_c,\n_a as a)",
        "import rondel._a",
        "from . import _a",
        "from ._a import A",
        "def f():\n from rondel import A",
    ],
)
def test_a_circle_is_found_in_every_form_of_import(line):
    sources = {"__init__": "from rondel._a import A", "_a": "from rondel._b import B", "_c": ""}
    TopologicalSorter(python_imports(sources | {"_b": "from rondel import _c"})).prepare()
    with pytest.raises(CycleError):
        TopologicalSorter(python_imports(sources | {"_b": line})).prepare()


@pytest.mark.parametrize("name", LAYERS)
def test_no_layer_imports_a_higher_one(name):
    imports = crate(name)
    assert all(module in imports for layer in LAYERS[name] for module in layer)
    for higher, lower in combinations(LAYERS[name], 2):
        assert reaches(imports, lower, higher) == []


@pytest.mark.parametrize("engine", ENGINES)
def test_no_engine_imports_another(engine):
    assert reaches(crate("rondel"), [engine], set(ENGINES) - {engine}) == []


def test_a_circle_is_found_through_braces_and_forwarded_names():
    imports = rust_imports(
        {
            (): "pub use a::A;",
            ("a",): "use crate::b::{c::{self, C}};",
            ("b",): "",
            ("b", "c"): "fn f(_: super::super::A) {}",
        }
    )
    assert reaches(imports, ["b"], ["a"]) == [("b/c", "a")]
    with pytest.raises(CycleError):
        TopologicalSorter(imports).prepare()
