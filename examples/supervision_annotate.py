"""Start from a detector's boxes on one frame, and draw a later frame with supervision.

python examples/supervision_annotate.py keepsight-demo/beach.mp4 annotated.png
"""

import sys

import numpy as np
import supervision as sv

import keepsight
from keepsight.integrations.supervision import detections_at, marks_from
from keepsight.video import open_video

video, output = sys.argv[1:3]

# What a detector would find on the demo clip's first frame.
found = sv.Detections(
    xyxy=np.array([[70, 320, 130, 380], [740, 175, 800, 235]]),
    data={"class_name": np.array(["ball", "ball"])},
)
tracks = keepsight.track(video, marks_from({0: found}), stop=31)

detections = detections_at(tracks, 30)
with open_video(video) as opened:
    image = opened.picture(30).image()
image = sv.BoxAnnotator().annotate(image, detections)
sv.LabelAnnotator().annotate(image, detections).save(output)
print(detections.xyxy.round().tolist())
