"""The chart of the inverse transform against its rivals."""

from typing import Any

# Each bar's label and colour, and the baseline and the column that give its time.
BARS = [
    ("libsais", "#8c959f", "`libsais_unbwt`", "Its time"),
    ("libsais with 8 stored checkpoints", "#bfc6cd", "`libsais_unbwt_aux`", "Its time"),
    ("Rondel", "#0072b2", "`libsais_unbwt`", "Rondel's time"),
    ("Rondel on two threads", "#56b4e9", "its best", "Rondel's time"),
]
WIDTH, LEFT, LONGEST, BAR, GAP = 720, 250, 400, 20, 34


def chart(rows: list[dict[str, Any]]) -> str:
    def measured(baseline: str) -> list[dict[str, Any]]:
        return [row for row in rows if "Its time" in row and row["Baseline"].startswith(baseline)]

    corpora = measured(BARS[0][2])
    scale, y = LONGEST / max(row["Its time"] for row in corpora), 28
    title = "Nanoseconds to invert one symbol (shorter is faster)"
    parts = [f'<text x="16" y="{y}" font-size="15" font-weight="bold">{title}</text>']
    for number, corpus in enumerate(corpora):
        y += GAP
        parts.append(f'<text x="16" y="{y - 6}" font-weight="bold">{corpus["Work"]}</text>')
        for label, colour, baseline, column in BARS:
            time = measured(baseline)[number][column]
            end, line = LEFT + time * scale, y + 13
            parts += [
                f'<text x="{LEFT - 8}" y="{line}" text-anchor="end">{label}</text>',
                f'<path d="M{LEFT} {y + 8}H{end:.1f}" stroke="{colour}" stroke-width="16"/>',
                f'<text x="{end + 6:.1f}" y="{line}">{time * 1e9:.1f}</text>',
            ]
            y += BAR
    size = f'width="{WIDTH}" height="{y + 12}"'
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([start, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
