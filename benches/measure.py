"""What the benchmarks share: timing, running Lightbench, and printing tables as Markdown."""

import importlib
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import cv2

Work = Callable[[], object]
Size = tuple[int, int]
# For each row of `lightbench bench`, each peer's way to do it.
Peers = Iterable[tuple[str, str, Work]]

RUNS = 5
RANGE_SIGMA = 28


def median_ms(work: Work) -> float:
    """Of warm runs. `work` must wait for its result."""
    times = []
    for _ in range(2 + RUNS):
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[2:])


def optional(module: str) -> Any:
    """A module, or None with a note if this machine lacks it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        print(f"not run: {module} is not installed", file=sys.stderr)
        return None


def ask(program: Path, *arguments: object) -> Any:
    return json.loads(subprocess.check_output([program, *map(str, arguments), "--json"]))


def read(path: Path, size: Size | None = None) -> cv2.typing.MatLike:
    image = cv2.imread(str(path))
    if image is None:
        sys.exit(f"{path} cannot be read")
    return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC) if size else image


def print_head(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    texts = (f"{cell:.{2 if cell < 10 else 0}f}" if isinstance(cell, float) else cell for cell in cells)
    print("|", *(f"{text} |" for text in texts), flush=True)
