"""Times Lightbench's CPU back end beside OpenCV, on one photo, in one run.

Usage: python3 benches/opencv.py LIGHTBENCH PHOTO [WxH]
Needs opencv-contrib-python-headless.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import cv2
import numpy as np

RUNS = 5
RANGE_SIGMA = 28


def median_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(1 + RUNS):
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def peers(photo: str, size: tuple[int, int], video: tuple[int, int]) -> dict[str, Callable[[], object]]:
    """OpenCV's fastest way to do each row of `lightbench bench`."""
    source = cv2.imread(photo)
    if source is None:
        sys.exit(f"{photo} cannot be read")
    rgb8 = cv2.resize(source, size, interpolation=cv2.INTER_CUBIC)
    grey8 = cv2.cvtColor(rgb8, cv2.COLOR_BGR2GRAY)
    rgb, grey, guide = (image.astype(np.float32) / 255 for image in (rgb8, grey8, grey8))
    first = cv2.resize(grey8, video, interpolation=cv2.INTER_AREA)
    second = np.roll(first, (video[0] // 200, video[0] // 200), (0, 1))
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    sums, squares = cv2.integral2(grey8, sdepth=cv2.CV_64F, sqdepth=cv2.CV_64F)
    extra = cv2.ximgproc
    return {
        "guided, RGB, radius 8": lambda: extra.guidedFilter(rgb, rgb, 8, 0.01),
        "guided, RGB, radius 64": lambda: extra.guidedFilter(rgb, rgb, 64, 0.01),
        "bilateral 15, RGB": lambda: cv2.bilateralFilter(rgb8, 15, RANGE_SIGMA, 1000),
        "bilateral 15, one plane, grey guide": lambda: extra.jointBilateralFilter(
            guide, grey, 15, RANGE_SIGMA / 255, 1000
        ),
        "corner response, grey": lambda: cv2.preCornerDetect(grey, 3),
        "integral and squares, grey": lambda: cv2.integral2(grey8, sums, squares, cv2.CV_64F, cv2.CV_64F),
        "Sauvola threshold, grey": lambda: extra.niBlackThreshold(
            grey8, 255, cv2.THRESH_BINARY, 51, 0.2, binarizationMethod=extra.BINARIZATION_SAUVOLA
        ),
        "flow at half size, one way": lambda: dis.calc(first, second, np.empty(0, np.float32)),
    }


def main() -> None:
    program, photo, *size = sys.argv[1:]
    command = [program, "bench", photo, "--device", "cpu", "--json", "--runs", str(RUNS)]
    suite = json.loads(subprocess.check_output(command + [f"--size={side}" for side in size]))
    ours = {row["name"]: row for row in suite}
    photo_size, video_size = ((row["width"], row["height"]) for row in (suite[0], ours["flow at half size, one way"]))
    cv2.ocl.setUseOpenCL(False)
    print(f"{suite[0]['device']}; OpenCV {cv2.__version__}, {cv2.getNumThreads()} threads")
    print(f"{'work':<40}{'Lightbench ms':>15}{'OpenCV ms':>12}{'ratio':>8}")
    for name, work in peers(photo, photo_size, video_size).items():
        own, theirs = ours[name]["median_ms"], median_ms(work)
        print(f"{name:<40}{own:>15.1f}{theirs:>12.1f}{theirs / own:>7.1f}×", flush=True)


if __name__ == "__main__":
    main()
