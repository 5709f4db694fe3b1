"""OpenCV's usual tracking loop, with one line changed.

python examples/opencv_loop.py keepsight-demo/beach.mp4 70 320 60 60
"""

import sys

import cv2

from keepsight.integrations.opencv import TrackerKeepsight

tracker = TrackerKeepsight.create()  # was: cv2.TrackerCSRT.create()

capture = cv2.VideoCapture(sys.argv[1])
ok, frame = capture.read()
tracker.init(frame, tuple(map(int, sys.argv[2:6])))
while True:
    ok, frame = capture.read()
    if not ok:
        break
    found, box = tracker.update(frame)
    if found:
        x, y, width, height = box
        cv2.rectangle(frame, (x, y), (x + width, y + height), (0, 255, 0), 2)
    print(box if found else "lost", f"{tracker.getTrackingScore():.2f}")
capture.release()
