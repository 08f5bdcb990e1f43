"""Whole jobs without a GPU, each a process of its own."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from measure import optional, print_head, print_row, read

RUNS = 3
WITH_OPENCV = """import cv2
rgb = cv2.imread("in.jpg").astype("float32") / 255
smooth = cv2.ximgproc.guidedFilter(rgb, rgb, 8, 0.01)
cv2.imwrite("out.jpg", cv2.convertScaleAbs(smooth, alpha=255), [cv2.IMWRITE_JPEG_QUALITY, 92])
"""
OWN_OPTIONS = ["--overwrite", "--device", "cpu"]
FFMPEG = ["ffmpeg", "-v", "error", "-y"]


def has(program: str) -> bool:
    found = shutil.which(program)
    if not found:
        print(f"not run: {program} is not installed", file=sys.stderr)
    return found is not None


def seconds_and_megabytes(command: list[str], folder: str) -> tuple[float, float]:
    run = subprocess.run(["time", "-f", "%e %M", *command], cwd=folder, check=True, capture_output=True, text=True)
    seconds, kibibytes = map(float, run.stderr.split()[-2:])
    return seconds, kibibytes * 1024 / 1e6


def photo_job(program: Path, photo: Path) -> None:
    commands = {"Lightbench": [str(program), "apply", "in.jpg", "-o", "out.jpg", "-f", "guided", *OWN_OPTIONS]}
    if optional("cv2.ximgproc"):
        commands["OpenCV"] = [sys.executable, "-c", WITH_OPENCV]
    if has("gmic"):
        commands["G'MIC"] = ["gmic", "in.jpg", "guided", "8,650", "output", "out.jpg,92"]
    print_head("24 MP JPEG, guided filter, JPEG", "program", "s", "MB", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(f"{folder}/in.jpg", read(photo, (6000, 4000)))
        own = 0.0
        for name, command in commands.items():
            seconds, megabytes = map(
                statistics.median, zip(*(seconds_and_megabytes(command, folder) for _ in range(RUNS)))
            )
            own = own or seconds
            print_row(name, seconds, megabytes, f"{seconds / own:.1f}×")


def frames_of(path: str) -> list[cv2.typing.MatLike]:
    """Each frame's samples in a Y4M file."""
    return [np.frombuffer(frame, np.uint8) for frame in Path(path).read_bytes().split(b"FRAME\n")[1:]]


def video_job(program: Path, video: Path) -> None:
    """Every other frame is dropped and made again, so that the made ones have a truth. Nothing is encoded."""
    own_options = ["apply", "half.y4m", "-o", "out.y4m", "--fps", "50", "--method", "fast", *OWN_OPTIONS]
    peer = [*FFMPEG, "-i", "half.y4m", "-vf"]
    commands = {
        "Lightbench, `fast`": [str(program), *own_options],
        "ffmpeg `minterpolate`": [*peer, "minterpolate=fps=50", "out.y4m"],
        "the same, best settings": [*peer, "minterpolate=fps=50:mc_mode=aobmc:me_mode=bidir:vsbmc=1", "out.y4m"],
    }
    print_head(f"{video.name} to twice its frame rate", "program", "frames/s", "mean error", "dB", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        whole = ["-i", str(video.resolve()), "-vf", "settb=1/50,setpts=N", "-r", "50", "-pix_fmt", "yuv420p", "all.y4m"]
        for options in whole, ["-i", "all.y4m", "-vf", "framestep=2", "half.y4m"]:
            subprocess.run([*FFMPEG, *options], cwd=folder, check=True)
        truth, own = frames_of(f"{folder}/all.y4m"), 0.0
        for name, command in commands.items():
            seconds, _ = seconds_and_megabytes(command, folder)
            made = frames_of(f"{folder}/out.y4m")
            # minterpolate leaves out the last few frames.
            errors = [cv2.absdiff(made[n], truth[n]).astype(np.float32) for n in range(1, len(truth) - 4, 2)]
            psnr = 10 * np.log10(255**2 / np.mean([np.mean(error**2) for error in errors]))
            own = own or len(made) / seconds
            print_row(
                name,
                f"{len(made) / seconds:.1f}",
                float(np.mean(errors)),
                f"{psnr:.1f}",
                f"{own * seconds / len(made):.1f}×",
            )
