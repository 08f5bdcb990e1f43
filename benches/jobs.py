"""Times whole jobs without a GPU, each a process of its own, beside OpenCV and G'MIC.

Usage: python3 benches/jobs.py LIGHTBENCH PHOTO
PHOTO is resized to 24 megapixels. Needs opencv-contrib-python-headless, gmic and GNU time.
"""

import os
import statistics
import subprocess
import sys
import tempfile

import cv2

RUNS = 3
WITH_OPENCV = """import cv2
rgb = cv2.imread("in.jpg").astype("float32") / 255
smooth = cv2.ximgproc.guidedFilter(rgb, rgb, 8, 0.01)
cv2.imwrite("out.jpg", cv2.convertScaleAbs(smooth, alpha=255), [cv2.IMWRITE_JPEG_QUALITY, 92])
"""


def seconds_and_megabytes(command: list[str], folder: str) -> tuple[float, float]:
    run = subprocess.run(["time", "-f", "%e %M", *command], cwd=folder, check=True, capture_output=True, text=True)
    seconds, kibibytes = map(float, run.stderr.split()[-2:])
    return seconds, kibibytes * 1024 / 1e6


def main() -> None:
    program, photo = sys.argv[1:]
    source = cv2.imread(photo)
    if source is None:
        sys.exit(f"{photo} cannot be read")
    options = ["--overwrite", "--filter", "guided", "--device", "cpu"]
    commands = {
        "Lightbench": [os.path.abspath(program), "apply", "in.jpg", "-o", "out.jpg", *options],
        "OpenCV": [sys.executable, "-c", WITH_OPENCV],
        "G'MIC": ["gmic", "in.jpg", "guided", "8,650", "output", "out.jpg,92"],
    }
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(f"{folder}/in.jpg", cv2.resize(source, (6000, 4000), interpolation=cv2.INTER_CUBIC))
        for name, command in commands.items():
            runs = [seconds_and_megabytes(command, folder) for _ in range(RUNS)]
            seconds, megabytes = map(statistics.median, zip(*runs))
            print(f"{name:<12}{seconds:>6.2f} s{megabytes:>7.0f} MB")


if __name__ == "__main__":
    main()
