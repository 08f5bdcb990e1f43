"""Looks for cliffs: times every filter, mask and common file format at several sizes, and both ends of every slider."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
from measure import ask, print_head, print_row, read

SIZES = [(640, 480), (1920, 1080), (4032, 3024), (6001, 4003), (12240, 8160)]
SLIDER_SIZE = (4032, 3024)
MORE_SPECS = [
    "crop:angle=3",
    "crop:turn=90",
    "dehaze:refine=bilateral",
    "tone:mask=linear",
    "tone:mask=luminance,mask_feather=64",
    "tone:mask=brush,mask_strokes=.5;.5;.2;1",
]
# The ends of a slider are worth a row if one takes this many times as long as the other.
NOTABLE = 1.3
BATCH = 4


def seconds(program: Path, *arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([program, *arguments, "--overwrite"], check=True, capture_output=True)
    return time.perf_counter() - start


def survey_files(program: Path, files: list[str], device: list[str]) -> None:
    """Whole commands, with their start. The inputs are BMP, which costs next to nothing to read."""
    print_head("Seconds", "command", *(f"{width}×{height}" for width, height in SIZES))
    for ending in "jpg", "png", "tif":
        print_row(f"write `.{ending}`", *(seconds(program, "apply", f, "-o", f"{f}.{ending}", *device) for f in files))
        print_row("`compare` with it", *(seconds(program, "compare", f, f"{f}.{ending}", *device) for f in files))
    times = []
    for file in files:
        Path(f"{file}-in").mkdir()
        for number in range(BATCH):
            Path(f"{file}-in/{number}.jpg").hardlink_to(f"{file}.jpg")
        times.append(seconds(program, "apply", f"{file}-in", "-o", f"{file}-out", "-f", "guided", *device) / BATCH)
    print_row("each JPEG of a batch, with `guided`", *times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lightbench", type=Path)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    program, device = arguments.lightbench.resolve(), ["--device", arguments.device]
    filters = ask(program, "filters")["filters"]
    with tempfile.TemporaryDirectory() as folder:
        files = {size: f"{folder}/{size[0]}.bmp" for size in SIZES}
        for size, file in files.items():
            cv2.imwrite(file, read(arguments.photo, size))

        survey_files(program, list(files.values()), device)
        print_head("Milliseconds", "filter", *(f"{width}×{height}" for width, height in SIZES), "share of the floor")
        for spec in [about["name"] for about in filters if about["name"] != "crop"] + MORE_SPECS:
            runs = [ask(program, "bench", file, "-f", spec, "--runs", 3, *device) for file in files.values()]
            print_row(
                f"`{spec}`", *(run["median_ms"] for run in runs), f"{runs[3]['floor_ms'] / runs[3]['median_ms']:.0%}"
            )

        print_head("Milliseconds at 12 MP, where the ends differ", "parameter", "least", "ms", "greatest", "ms")
        for about in filters:
            for name in (each["name"] for each in about["parameters"] if each["type"] in ("number", "automatic")):
                options = ["-f", about["name"], "--vary", name, "--steps", 2, "-o", f"{folder}/t.csv", "--overwrite"]
                low, high = ask(program, "sweep", files[SLIDER_SIZE], *options, *device)
                if max(low["ms"], high["ms"]) > NOTABLE * min(low["ms"], high["ms"]):
                    print_row(f"`{about['name']}.{name}`", str(low[name]), low["ms"], str(high[name]), high["ms"])


if __name__ == "__main__":
    main()
