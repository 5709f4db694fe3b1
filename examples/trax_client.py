"""Talk to keepsight's TraX server as the VOT toolkit does.

python examples/trax_client.py

For the toolkit itself, copy trackers.ini from this folder into the workspace.
"""

import sys
from itertools import islice
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory

import trax
from PIL import Image
from trax.client import Client

from keepsight import demo

command = [sys.executable, "-m", "keepsight.integrations.vot"]
with TemporaryDirectory() as folder, Popen(command, stdin=PIPE, stdout=PIPE) as server:
    client = Client((server.stdin.fileno(), server.stdout.fileno()), log=lambda message: None)
    for number, frame in enumerate(islice(demo.frames(), 10)):
        file = Path(folder, f"{number}.jpg")
        Image.fromarray(frame).save(file)
        images = {"color": trax.FileImage.create(str(file))}
        if number == 0:
            objects, _ = client.initialize(images, [(trax.Rectangle.create(*demo.BOX), {})], {})
        else:
            objects, _ = client.frame(images, {}, [])
        region, properties = objects[0]
        print(*(f"{value:.1f}" for value in region.bounds()), properties["confidence"])
    client.quit()
