"""The mean endpoint error of the flow, in pixels, beside that of OpenCV's DIS medium."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from measure import print_head, print_row, read

METHODS = ["fast", "best"]
ENLARGED = (1920, 1080)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lightbench", type=Path)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with frame10.png, frame11.png and flow10.flo")
    arguments = parser.parse_args()
    print_head("Mean endpoint error", "set", "size", "OpenCV", *(f"`{method}`" for method in METHODS))
    for source in arguments.sets:
        truth = cv2.readOpticalFlow(str(source / "flow10.flo"))
        own_size = truth.shape[1], truth.shape[0]
        for size in own_size, ENLARGED:
            frames = [read(source / f"frame{number}.png", size) for number in (10, 11)]
            first, second = (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in frames)
            dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
            flows = [dis.calc(first, second, np.empty(0, np.float32))]
            with tempfile.TemporaryDirectory() as folder:
                for name, frame in zip("ab", frames):
                    cv2.imwrite(f"{folder}/{name}.bmp", frame)
                for method in METHODS:
                    command = f"interpolate a.bmp b.bmp -o {method}.flo --stage flow --method {method}".split()
                    subprocess.run([arguments.lightbench.resolve(), *command], cwd=folder, check=True)
                    flows.append(cv2.readOpticalFlow(f"{folder}/{method}.flo"))
            expected = cv2.resize(truth, size, interpolation=cv2.INTER_NEAREST_EXACT) * np.divide(size, own_size)
            errors = (float(np.linalg.norm(flow - expected, axis=2).mean()) for flow in flows)
            print_row(source.name, f"{size[0]}×{size[1]}", *errors)


if __name__ == "__main__":
    main()
