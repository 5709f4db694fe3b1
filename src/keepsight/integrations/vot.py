"""A TraX server for the VOT toolkit: `python -m keepsight.integrations.vot [METHOD]`."""

import sys

from PIL import Image

from keepsight.integrations import optional_import
from keepsight.settings import Settings, parse_settings
from keepsight.tracker import Tracker

with optional_import("trax", package="vot-trax"):
    import trax


def serve(method: str | Settings = "correlation") -> None:
    """Answer each frame with a box and its score, until the toolkit says to quit."""
    with trax.Server(
        [trax.Region.RECTANGLE], [trax.Image.PATH], tracker_name="keepsight"
    ) as server:
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            with Image.open(request.image["color"].path()) as image:
                if request.type == trax.TraxStatus.INITIALIZE:
                    tracker = Tracker(image, request.objects[0][0].bounds(), method)
                else:
                    tracker.update(image)
            # The confidence reaches the toolkit only as a property of the object.
            sighting = tracker.sighting
            server.status([(trax.Rectangle.create(*sighting.box), {"confidence": sighting.score})])


if __name__ == "__main__":
    serve(*map(parse_settings, sys.argv[1:2]))
