#!/usr/bin/env python3
"""Draws the tutorial's picture from a real run on the cluster of `cargo demo --keep`.

Any arguments are the command that starts the demo instead.
"""

import html
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PICTURE = ROOT / "docs/replace.svg"
# The plan cautions about a group that has no primary.
UNSHOWN = "kubectl label pod db-0 role=primary"
SHOWN = ["reseat replace db-1 --yes --wait", "reseat status db"]

COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN = 92, 8.4, 18, 16
STYLES = {
    "1": 'font-weight="bold"',
    "2": 'fill-opacity="0.65"',
    "31": 'fill="#ff7b72"',
    "32": 'fill="#7ee787"',
    "33": 'fill="#e3b341"',
    "36": 'fill="#79c0ff"',
}


def record(demo_command: list[str]) -> list[str]:
    """Returns the lines of the terminal, with their colour codes."""
    with subprocess.Popen(
        demo_command, cwd=ROOT, stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            assert demo.stdout is not None
            exports = ""
            for line in demo.stdout:
                if line.lstrip().startswith("export "):
                    exports += line
                if "docs/tutorial.md" in line:
                    break
            else:
                sys.exit("the demo ended before it handed over its cluster")

            def run(command: str) -> str:
                colours = {"COLUMNS": str(COLUMNS), "CLICOLOR_FORCE": "1"}
                environment = {**os.environ, **colours}
                environment.pop("NO_COLOR", None)
                return subprocess.check_output(
                    ["sh", "-ec", exports + command], env=environment, text=True
                )

            run(UNSHOWN)
            screens = [f"\x1b[1m\x1b[36m$ {it}\x1b[0m\n{run(it)}" for it in SHOWN]
            return "\n".join(screens).splitlines()
        finally:
            demo.send_signal(signal.SIGTERM)


def spans(line: str) -> Iterator[str]:
    """Each word has its own position, so columns line up in any font."""
    column = 0
    styles: dict[str, str] = {}
    for index, part in enumerate(re.split(r"\x1b\[([0-9;]*)m", line)):
        if index % 2 == 0:
            for word in re.finditer(r"\S+", part):
                x = f'x="{MARGIN + (column + word.start()) * CELL_WIDTH:.1f}"'
                attributes = " ".join([x, *styles.values()])
                yield f"<tspan {attributes}>{html.escape(word[0])}</tspan>"
            column += len(part)
        elif part in STYLES:
            styles[STYLES[part].partition("=")[0]] = STYLES[part]
        else:
            styles = {}


def draw(lines: list[str]) -> str:
    width = round(COLUMNS * CELL_WIDTH) + 2 * MARGIN
    height = len(lines) * LINE_HEIGHT + 2 * MARGIN
    rows = "".join(
        f'<text y="{MARGIN + 13 + number * LINE_HEIGHT}">{" ".join(spans(line))}</text>\n'
        for number, line in enumerate(lines)
        if line
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-size="14" fill="#e6edf3"'
        ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">\n'
        "<!-- Made by sandbox/picture.py. -->\n"
        f'<rect width="{width}" height="{height}" rx="8" fill="#0d1117"/>\n{rows}</svg>\n'
    )


if __name__ == "__main__":
    terminal = record(sys.argv[1:] or ["cargo", "demo", "--keep"])
    PICTURE.write_text(draw(terminal), encoding="utf-8")
