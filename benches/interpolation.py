"""Measures the quality of each interpolation method, beside a cross-fade and ffmpeg's minterpolate.

Usage: python3 benches/interpolation.py LIGHTBENCH INPUT...
An INPUT is a folder with frame10.png, frame11.png and the true frame10i11.png, as Middlebury names
them, or a video, of which three frames in four are dropped and rebuilt. Needs OpenCV and ffmpeg.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float64]
METHODS = ["fade", "minterpolate", "classic", "fast", "best"]
MINTERPOLATE = "minterpolate=fps={}:mi_mode=mci:mc_mode=aobmc:me_mode=bidir:vsbmc=1:scd=none"
GAP = 4
GROUPS_PER_VIDEO = 32
# Neighbouring frames that differ by more than this, on average, are taken for a cut.
CUT = 30


def read(path: Path) -> Image:
    image = cv2.imread(str(path))
    if image is None:
        sys.exit(f"{path} cannot be read")
    return image.astype(np.float64)


def ffmpeg(*arguments: str | Path) -> None:
    subprocess.run(["ffmpeg", "-v", "error", *arguments], check=True)


def groups(source: Path, scratch: Path) -> Iterator[list[Path]]:
    """Runs of frames, of which all but the first and the last are to be rebuilt."""
    if source.is_dir():
        yield [source / f"frame{name}.png" for name in ("10", "10i11", "11")]
        return
    ffmpeg("-i", source, scratch / "%06d.png")
    frames = sorted(scratch.glob("*.png"))
    for start in np.linspace(0, len(frames) - GAP - 1, GROUPS_PER_VIDEO).astype(int):
        group = frames[start : start + GAP + 1]
        if np.abs(np.diff([read(frame) for frame in group], axis=0)).mean((1, 2, 3)).max() < CUT:
            yield group


def rebuild(program: str, method: str, first: Path, second: Path, count: int) -> list[Image]:
    if method == "fade":
        return [np.rint(read(first) + (read(second) - read(first)) * n / (count + 1)) for n in range(1, count + 1)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if method == "minterpolate":
            # It needs two more frames to see the pair through, and numbers the first frame 0.
            for index, frame in enumerate([first, second, second, second]):
                (folder / f"in{index}.png").symlink_to(frame.resolve())
            filters = "format=yuv444p," + MINTERPOLATE.format(count + 1)
            ffmpeg("-r", "1", "-i", folder / "in%d.png", "-vf", filters, "-start_number", "0", folder / "%03d.png")
        else:
            options = ["--method", method, "--frames", str(count), "-o", str(folder / "{n}.png")]
            subprocess.run([program, "interpolate", first, second, *options], check=True)
        return [read(folder / f"{n:03}.png") for n in range(1, count + 1)]


def score(made: Image, truth: Image) -> tuple[float, float, float]:
    """The mean absolute error, the PSNR, and the strength of edges as a share of the truth's."""
    edges = [np.sqrt(np.mean(np.diff(image, axis=1) ** 2)) for image in (made, truth)]
    return np.abs(made - truth).mean(), 10 * np.log10(255**2 / np.mean((made - truth) ** 2)), edges[0] / edges[1]


def print_row(name: str, scores: Image) -> None:
    print(f"| {name} |", *(f"{error:.2f}, {psnr:.1f} dB, {sharpness:.0%} |" for error, psnr, sharpness in scores))


def main() -> None:
    program, *sources = sys.argv[1:]
    print("| |", *(f"{method} |" for method in METHODS))
    print("|---" * (len(METHODS) + 1) + "|")
    rows = []
    for source in map(Path, sources):
        scores: dict[str, list[tuple[float, float, float]]] = {method: [] for method in METHODS}
        with tempfile.TemporaryDirectory() as scratch:
            for first, *truths, second in groups(source, Path(scratch)):
                for method in METHODS:
                    made = rebuild(program, method, first, second, len(truths))
                    scores[method] += map(score, made, map(read, truths))
        rows.append(np.mean(list(scores.values()), axis=1))
        print_row(source.stem, rows[-1])
    print_row("**mean**", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
