"""The few distractors nearest the target, each followed as a track of its own.

When one crosses the target, both are predicted through the crossing. So it is settled by motion as
well as by looks (after KeepTrack, Mayer et al., 2021).
"""

from dataclasses import dataclass

import numpy as np

from keepsight.core.box import Pose
from keepsight.kernels.compiler import Floats
from keepsight.longterm.descriptors import Similarity, best_similarity, structure
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.scene.camera import Warp

CAPACITY = 6
DESCRIPTORS = 3  # the latest of each


@dataclass(slots=True)
class _Neighbour:
    descriptors: Floats
    place: complex
    threat: float
    velocity: complex = 0j
    unseen: float = 0.0
    sightings: int = 1


class Neighbours:
    def __init__(self, parameters: LongTermParameters) -> None:
        self._parameters = parameters
        self._tracks: list[_Neighbour] = []

    def advance(self, camera: Warp, elapsed: float) -> None:
        """Predict each one's place in a new frame, and drop those that are long unseen."""
        for track in self._tracks:
            track.place = camera(track.place) + track.velocity * elapsed
            track.unseen += elapsed
        longest = self._parameters.neighbour_coast
        self._tracks = [track for track in self._tracks if track.unseen <= longest]

    def _at(self, pose: Pose, reach: float) -> list[_Neighbour]:
        """Those that are predicted within this many of a box's sizes from it."""
        return [track for track in self._tracks if pose.separation(track.place) < reach]

    def threat_near(self, pose: Pose) -> float:
        near = self._at(pose, self._parameters.crowded_reach)
        return max((track.threat for track in near), default=0.0)

    def similarities(self, descriptor: Floats, pose: Pose) -> list[Similarity]:
        """A box's similarity to each one that may be at its place."""
        near = self._at(pose, self._parameters.neighbour_reach)
        return [best_similarity(descriptor, track.descriptors) for track in near]

    def keep_up(self, descriptor: Floats, pose: Pose) -> _Neighbour | None:
        """Move the track that this box continues, if there is one."""
        parameters = self._parameters
        near = [
            track
            for track in self._at(pose, parameters.neighbour_gate)
            if structure(best_similarity(descriptor, track.descriptors)) > parameters.same_neighbour
        ]
        track = min(near, key=lambda track: abs(track.place - pose.centre), default=None)
        if track and track.unseen:
            gain = max(1 / track.sightings, parameters.neighbour_gain)
            track.velocity += gain * (pose.centre - track.place) / track.unseen
            track.place, track.unseen, track.sightings = pose.centre, 0.0, track.sightings + 1
        return track

    def add(self, descriptor: Floats, pose: Pose, threat: float) -> None:
        """Note something that is surely not the target. When full, the longest unseen goes."""
        if track := self.keep_up(descriptor, pose):
            track.descriptors = np.vstack([descriptor, track.descriptors[: DESCRIPTORS - 1]])
            track.threat = threat
        else:
            self._tracks.sort(key=lambda track: track.unseen)
            self._tracks[CAPACITY - 1 :] = [_Neighbour(descriptor[None], pose.centre, threat)]

    def clear(self) -> None:
        self._tracks = []
