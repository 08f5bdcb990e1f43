"""OpenCV's fastest way to do each row on the CPU."""

import cv2
import numpy as np
from measure import RANGE_SIGMA, Peers, optional


def opencv(rgb8: cv2.typing.MatLike, frame: cv2.typing.MatLike) -> Peers:
    cv2.ocl.setUseOpenCL(False)
    grey8 = cv2.cvtColor(rgb8, cv2.COLOR_BGR2GRAY)
    rgb, grey, guide = (image.astype(np.float32) / 255 for image in (rgb8, grey8, grey8))
    first = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    second = np.roll(first, first.shape[1] // 200, (0, 1))
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    sums, squares = cv2.integral2(grey8, sdepth=cv2.CV_64F, sqdepth=cv2.CV_64F)
    yield "bilateral 15, RGB", "OpenCV, 8-bit", lambda: cv2.bilateralFilter(rgb8, 15, RANGE_SIGMA, 1000)
    yield "corner response, grey", "OpenCV", lambda: cv2.preCornerDetect(grey, 3)
    yield "integral and squares, grey", "OpenCV", lambda: cv2.integral2(grey8, sums, squares, cv2.CV_64F, cv2.CV_64F)
    yield "flow at half size, one way", "OpenCV DIS medium", lambda: dis.calc(first, second, np.empty(0, np.float32))
    if extra := optional("cv2.ximgproc"):
        yield "guided, RGB, radius 8", "OpenCV", lambda: extra.guidedFilter(rgb, rgb, 8, 0.01)
        yield "guided, RGB, radius 64", "OpenCV", lambda: extra.guidedFilter(rgb, rgb, 64, 0.01)
        yield "guided, RGB, radius 512", "OpenCV", lambda: extra.guidedFilter(rgb, rgb, 512, 0.01)
        yield (
            "bilateral 15, one plane, grey guide",
            "OpenCV",
            lambda: extra.jointBilateralFilter(guide, grey, 15, RANGE_SIGMA / 255, 1000),
        )
        sauvola = extra.BINARIZATION_SAUVOLA
        yield (
            "Sauvola threshold, grey",
            "OpenCV",
            lambda: extra.niBlackThreshold(grey8, 255, cv2.THRESH_BINARY, 51, 0.2, binarizationMethod=sauvola),
        )
