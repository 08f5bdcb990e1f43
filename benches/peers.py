"""Times Lightbench and, in turn, whichever of its peers this machine has.

On the CPU that is OpenCV; on a GPU OpenCV, NPP and kornia; for whole jobs OpenCV, G'MIC and ffmpeg.
It needs benches/requirements.txt, and GNU time for the jobs.
"""

import argparse
from pathlib import Path

import jobs
import on_cpu
import on_gpu
from measure import ask, median_ms, print_head, print_row, read


def compare(program: Path, photo: Path, device: str, size: str | None) -> None:
    options = ["--device", device, "--runs", 5 if device == "cpu" else 31, *(["--size", size] if size else [])]
    suite = {row["name"]: row for row in ask(program, "bench", photo, *options)}
    still, pair = suite["guided, RGB, radius 8"], suite["flow at half size, one way"]
    sizes = [(row["width"], row["height"]) for row in (still, pair)]
    images = [read(photo, size) for size in sizes]
    libraries = [on_cpu.opencv] if device == "cpu" else [on_gpu.opencv, on_gpu.npp, on_gpu.kornia]
    times = [(row, peer, median_ms(work)) for library in libraries for row, peer, work in library(*images)]
    if on_gpu.QUOTED_DEVICE in still["device"] and sizes == on_gpu.QUOTED_SIZES:
        times += on_gpu.QUOTED_MS
    title = f"{still['device']}, which copies {still['bandwidth_gb_s']:.0f} GB/s"
    print_head(title, "work", "ms", "fastest peer", "ratio", "share of the floor", "other peers")
    for name, row in suite.items():
        own, peers = row["median_ms"], sorted((ms, peer) for of, peer, ms in times if of == name)
        texts = [f"{peer}, {ms:.{2 if ms < 10 else 0}f}" for ms, peer in peers] or [""]
        ratio = f"{peers[0][0] / own:.1f}×" if peers else ""
        print_row(name, own, texts[0], ratio, f"{row['floor_ms'] / own:.0%}", "; ".join(texts[1:]))
        if name.endswith("best RGB frame"):
            print_row("a further theta", row["further_theta_ms"], "", "", "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lightbench", type=Path)
    parser.add_argument("photo", type=Path)
    parser.add_argument("video", type=Path, nargs="?", help="a 720p clip without cuts")
    parser.add_argument("--size", metavar="WxH")
    parser.add_argument("--only", choices=["cpu", "gpu", "jobs"])
    arguments = parser.parse_args()
    program, gpu = arguments.lightbench.resolve(), ask(arguments.lightbench.resolve(), "devices")["auto"]
    if arguments.only in (None, "gpu") and gpu != "cpu":
        compare(program, arguments.photo, gpu, arguments.size)
    if arguments.only in (None, "cpu"):
        compare(program, arguments.photo, "cpu", arguments.size)
    if arguments.only in (None, "jobs") and jobs.has("time"):
        jobs.photo_job(program, arguments.photo)
        if arguments.video and jobs.has("ffmpeg"):
            jobs.video_job(program, arguments.video)


if __name__ == "__main__":
    main()
