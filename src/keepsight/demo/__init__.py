"""A generated clip with exact truth, to try keepsight on.

A beach ball rolls under a parasol, leaves the picture while its twin stays, and returns elsewhere.
"""

from keepsight.demo.clip import BOX, FPS, SIZE, frames, truth, write_clip

__all__ = ["BOX", "FPS", "SIZE", "frames", "truth", "write_clip"]
