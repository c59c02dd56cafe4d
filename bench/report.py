"""Turns results into tables: report.py show | record | write | check.

show    prints the tables on standard input, with their targets
record  does that, keeps them in results.json, and then writes
write   writes the tables and the chart of the manual from results.json
check   fails if writing would change anything
"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from chart import chart

Row = dict[str, Any]
Results = dict[str, list[Row]]

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "bench/results.json"

# The README's rows: their words, their rival, a table, and how the work of a row in it begins.
HEADLINES = [
    ("From a recipe of 10⁷ documents to a batch", "Megatron-Core", "recipe", "From a recipe"),
    ("List a blend of 1,000 sources", "Megatron-Core", "python", "`mix.take`, 1,000"),
    ("Fetch any one sample of a blend of 10", "Grain", "python", "`MixedDataset[i]`, 10 Zipf"),
    ("Pack 10⁷ documents, best fit", "`seqpacker`", "pack", "Pack 10⁷ log-normal"),
    ("Read shuffled rows of tokens", "Megatron-Core's `GPTDataset`", "pack", "A shuffled row"),
    ("Invert 40 MB of English, as a process", "libsais", "bwt-process", "english"),
    ("Invert 60 MB of DNA, as a process", "libsais", "bwt-process", "genomes"),
    ("Read out an index of genomes, as a process", "`ropebwt3 get`", "indexes", "genomes"),
    ("Solve conductors, as a process", "the usual C++", "tasks", "conductors"),
    ("Solve spiders, as a process", "the usual C++", "tasks", "spiders"),
    ("Solve cipher, as a process", "the usual C++", "tasks", "cipher"),
]


def figure(value: float) -> str:
    """Three significant digits, or all that are before the point."""
    return f"{value:,.{2 if value < 9.995 else 1 if value < 99.95 else 0}f}"


def cell(title: str, value: Any) -> str:
    """A column's title says what its numbers are."""
    if value is None or isinstance(value, str):
        return value or ""
    if title.endswith("time"):
        units = [(1, "s"), (1e-3, "ms"), (1e-6, "µs")]
        size, unit = next((unit for unit in units if value >= unit[0]), (1e-9, "ns"))
        return f"{figure(value / size)} {unit}"
    if title.endswith("memory"):
        return f"{figure(value / 1e6)} MB"
    number = f"{value:,}" if isinstance(value, int) else figure(value)
    return number + "×" * title.endswith(("Ratio", "ratio", "Target", "Multiple"))


def table(rows: list[Row]) -> str:
    titles = list(
        dict.fromkeys(title for row in sorted(rows, key=len, reverse=True) for title in row)
    )
    lines = [titles, ["---"] * len(titles)]
    lines += [[cell(title, row.get(title)) for title in titles] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def headlines(results: Results) -> list[Row]:
    rows = []
    for work, rival, name, start in HEADLINES:
        (ratio,) = (row["Ratio"] for row in results[name] if row["Work"].startswith(start))
        shown = f"{ratio:.{int(ratio < 9.95)}f}"
        rows.append({"Work": work, "Against": rival, "Times as fast": shown})
    return rows


def pages(results: Results) -> dict[Path, str]:
    """In a page, a table follows a comment that names it."""
    tables = results | {"headlines": headlines(results)}

    def filled(page: Path) -> str:
        marked = r"(<!-- results: (.*) -->\n)(\|.*\n)*"
        return re.sub(marked, lambda it: it[1] + table(tables[it[2]]), page.read_text("utf-8"))

    written = {page: filled(page) for page in (ROOT / "README.md", ROOT / "docs/benchmarks.md")}
    return written | {ROOT / "docs/inverse.svg": chart(results["bwt"])}


def read(lines: Iterable[str]) -> Results:
    results: Results = {}
    for line in map(json.loads, lines):
        if isinstance(line, str):
            rows = results[line] = []
        else:
            rows.append(line)
    return {name: rows for name, rows in results.items() if rows}


def show(results: Results) -> None:
    def judged(row: Row) -> Row:
        ratio = row.get("Ratio", row.get("Two threads' ratio", 0))
        missed = (row.get("Target") or 0) > ratio
        return row | {"Target": cell("Target", row["Target"]) + ", missed"} if missed else row

    for name, rows in results.items():
        print(f"\n{name}\n\n{table([*map(judged, rows)])}", end="", flush=True)


def recorded(row: Row) -> Row:
    """Without its target, and without digits that are only noise."""
    cells = ((title, value) for title, value in row.items() if title != "Target")
    return {title: float(f"{it:.4g}") if isinstance(it, float) else it for title, it in cells}


def main(action: str) -> None:
    results: Results = json.loads(RESULTS.read_text("utf-8"))
    if action in ("show", "record"):
        show(new := read(sys.stdin))
    if action == "record":
        new.pop("other build", None)
        results |= {name: [*map(recorded, rows)] for name, rows in new.items()}
        RESULTS.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", "utf-8")
    for page, text in pages(results).items() if action != "show" else ():
        if action != "check":
            page.write_text(text, "utf-8")
        elif page.read_text("utf-8") != text:
            sys.exit(f"{page} does not show bench/results.json; run bench/report.py write")


if __name__ == "__main__":
    if sys.argv[1:] not in (["show"], ["record"], ["write"], ["check"]):
        sys.exit(__doc__)
    main(sys.argv[1])
