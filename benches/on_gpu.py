"""The peers on a GPU, with their inputs on the device."""

import ctypes
import ctypes.util
import sys
from typing import Any

import cv2
import numpy as np
from measure import RANGE_SIGMA, Peers, Work, optional

# Kernels that have no library to call. They were timed in the same way on an H100 80GB HBM3, at these sizes.
QUOTED_DEVICE, QUOTED_SIZES = "H100", [(6000, 4000), (1920, 1080)]
QUOTED_MS = [
    ("guided, one plane, colour guide, radius 8", "darktable's kernels, quoted", 39.5),
    ("guided, one plane, colour guide, radius 64", "darktable's kernels, quoted", 39.5),
    ("guided, RGB, radius 8", "darktable's kernels, quoted", 3 * 39.5),
    ("guided, RGB, radius 64", "darktable's kernels, quoted", 3 * 39.5),
    ("dehaze", "darktable's guided step, quoted", 39.5),
    ("bilateral 15, one plane, grey guide", "libxcam's kernel, 8-bit, quoted", 2.21),
    ("classic frame, one plane, flow given", "OpenCV's kernels, quoted", 1.09),
]
NPP_BORDER_REPLICATE = 2


def opencv(rgb8: cv2.typing.MatLike, frame: cv2.typing.MatLike) -> Peers:
    cv2.ocl.setUseOpenCL(True)
    if not cv2.ocl.useOpenCL():
        print("not run: OpenCV finds no OpenCL device", file=sys.stderr)
        return
    upload: Any = cv2.UMat
    grey8, first = (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in (rgb8, frame))
    rgb, levels, grey = upload(rgb8), upload(grey8), upload(grey8.astype(np.float32) / 255)
    frames = [upload(first), upload(np.roll(first, first.shape[1] // 200, (0, 1)))]
    dis: Any = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    rows: dict[str, tuple[str, Work]] = {
        "bilateral 15, RGB": (", 8-bit, a disc", lambda: cv2.bilateralFilter(rgb, 15, RANGE_SIGMA, 1000)),
        "corner response, grey": ("", lambda: cv2.preCornerDetect(grey, 3)),
        "integral and squares, grey": ("", lambda: cv2.integral2(levels, sdepth=cv2.CV_32S, sqdepth=cv2.CV_32F)),
        "flow both ways and one best RGB frame": (
            " DIS medium, flow only",
            lambda: [dis.calc(*way, None) for way in (frames, frames[::-1])],
        ),
    }
    for row, (remark, work) in rows.items():
        yield row, f"OpenCV{remark}", awaited(work, cv2.ocl.finish)


def awaited(work: Work, wait: Work) -> Work:
    return lambda: (work(), wait())


def kornia(rgb8: cv2.typing.MatLike, _: cv2.typing.MatLike) -> Peers:
    if (torch := cuda()) and (filters := optional("kornia.filters")):
        rgb = torch.tensor(rgb8).cuda().permute(2, 0, 1)[None].contiguous() / 255
        grey, wait = rgb.mean(1, keepdim=True), torch.cuda.synchronize
        yield (
            "guided, one plane, colour guide, radius 8",
            "kornia",
            awaited(lambda: filters.guided_blur(rgb, grey, 17, 0.01), wait),
        )
        yield "guided, RGB, radius 8", "kornia", awaited(lambda: filters.guided_blur(rgb, rgb, 17, 0.01), wait)


def cuda() -> Any:
    torch = optional("torch")
    return torch if torch and torch.cuda.is_available() else None


class Pair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        *((name, ctypes.c_int) for name in ("device", "units", "threads_per_unit", "threads_per_block")),
        ("shared_memory", ctypes.c_size_t),
        *((name, ctypes.c_int) for name in ("major", "minor", "flags", "reserved")),
    )


def npp(rgb8: cv2.typing.MatLike, _: cv2.typing.MatLike) -> Peers:
    names = [ctypes.util.find_library(name) for name in ("nppif", "nppist")]
    if not all(names) or not (torch := cuda()):
        print("not run: NPP is not installed", file=sys.stderr)
        return
    filtering, statistics = map(ctypes.CDLL, names)
    card, size = torch.cuda.get_device_properties(0), Pair(rgb8.shape[1], rgb8.shape[0])
    limits = card.multi_processor_count, card.max_threads_per_multi_processor, 1024, card.shared_memory_per_block
    context = StreamContext(None, 0, *limits, card.major, card.minor, 0, 0)

    def call(function: Any, *arguments: Any) -> Work:
        """A tensor stands for its address and the bytes in its rows."""
        flat = []
        for each in arguments:
            flat += [ctypes.c_void_p(each.data_ptr()), each[0].nbytes] if torch.is_tensor(each) else [each]

        def work() -> None:
            if status := function(*flat, context):
                sys.exit(f"{function.__name__} failed with {status} on {len(arguments)} arguments")

        return awaited(work, torch.cuda.synchronize)

    levels = torch.tensor(cv2.cvtColor(rgb8, cv2.COLOR_BGR2GRAY)).cuda()
    sigmas = ctypes.c_float((RANGE_SIGMA / 255) ** 2), ctypes.c_float(1e6)
    for row, peer, planes, image in [
        ("bilateral 15, one plane, grey guide", "NPP, no guide", 1, levels / 255),
        ("bilateral 15, RGB", "NPP", 3, torch.tensor(rgb8).cuda() / 255),
    ]:
        function = getattr(filtering, f"nppiFilterBilateralGaussBorder_32f_C{planes}R_Ctx")
        yield (
            row,
            peer,
            call(function, image, size, Pair(0, 0), torch.empty_like(image), size, 7, 1, *sigmas, NPP_BORDER_REPLICATE),
        )
    tables = (torch.empty(size.y + 1, size.x + 1, dtype=torch.int32, device="cuda") for _ in range(2))
    yield (
        "integral and squares, grey",
        "NPP, 32-bit sums",
        call(statistics.nppiSqrIntegral_8u32s_C1R_Ctx, levels, *tables, size, 0, 0),
    )
