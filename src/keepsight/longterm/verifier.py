"""The verifier: it gathers the cues on a box, and adds them up to log odds of being the target."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.kernels.compiler import Floats
from keepsight.longterm import cues
from keepsight.longterm.border import clamped
from keepsight.longterm.descriptors import Similarity, describe
from keepsight.longterm.distractors import Distractors
from keepsight.longterm.evidence import Cues
from keepsight.longterm.gallery import Gallery
from keepsight.longterm.neighbours import Neighbours
from keepsight.longterm.parameters import LongTermParameters
from keepsight.longterm.scene import Scene
from keepsight.longterm.snapshot import Snapshot
from keepsight.methods.protocol import Match, Method, Observation

SMALLEST = 4.0  # pixels a side, that a target may shrink to


class Candidate(NamedTuple):
    """A place that may hold the target, and the evidence on it.

    Attributes:
        similarity: Its descriptor's, to the target's gallery.
        change: How much it differs from the background; infinite where that is not known.
        identity: Log odds that it is the target, with no track behind it.
    """

    observation: Observation
    descriptor: Floats
    similarity: Similarity
    change: float
    cues: Cues
    identity: float

    @property
    def pose(self) -> Pose:
        return self.observation.pose

    @property
    def strength(self) -> float:
        return self.observation.strength


class Verifier:
    """It knows the scene and its distractors, and is handed a gallery of the target."""

    def __init__(self, scene: Scene, parameters: LongTermParameters) -> None:
        self._scene, self._parameters = scene, parameters
        self.distractors, self.neighbours = Distractors(parameters), Neighbours(parameters)

    def advance(self, elapsed: float) -> None:
        """Go on to the frame that the scene is at."""
        self.distractors.advance(self._scene.camera)
        self.neighbours.advance(self._scene.camera, elapsed)
        if self._scene.cut:
            self.neighbours.clear()

    def inspect(self, frame: Frame, known: Snapshot, guess: Pose) -> Candidate:
        """A close look near one place, with what was once known."""
        return self.examine(frame, [observe(known.method, frame, guess)], known.gallery)[0]

    def sift(self, frame: Frame, matches: Sequence[Match], gallery: Gallery) -> list[Candidate]:
        """The evidence on some rough places, just as they are."""
        rough = [Observation(pose=pose, strength=strength) for pose, strength in matches]
        return self.examine(frame, rough, gallery)

    def examine(
        self, frame: Frame, observations: Sequence[Observation], gallery: Gallery
    ) -> list[Candidate]:
        if not observations:
            return []
        descriptors = describe(frame, [observation.pose for observation in observations])
        return [self._weigh(*each, gallery) for each in zip(observations, descriptors, strict=True)]

    def twin_match(self, candidate: Candidate) -> float:
        """How far it may just be one of several things that all look like the target."""
        similarity = self.distractors.twin_similarity(candidate.descriptor)
        return cues.distractor_match(candidate.similarity, similarity, self._parameters)

    def _weigh(self, observation: Observation, descriptor: Floats, gallery: Gallery) -> Candidate:
        parameters, seen = self._parameters, gallery.similarity(descriptor)
        histograms = cues.histogram_match(seen, gallery.usual, parameters)
        anywhere, here = self.distractors.similarity(descriptor, observation.pose)
        neighbours = self.neighbours.similarities(descriptor, observation.pose)
        change = self._scene.change(observation.pose)
        evidence = Cues(
            strength=observation.strength,
            histograms=max(histograms, -parameters.histogram_floor),
            mismatch=min(histograms + parameters.histogram_floor, 0),
            distractor=cues.distractor_match(seen, anywhere, parameters)
            + parameters.here_weight * cues.distractor_match(seen, here, parameters),
            neighbour=cues.neighbour_match(seen, neighbours, parameters),
            background=cues.background_match(change, gallery.change, parameters),
            presence=observation.presence,
        )
        identity = evidence.log_odds(parameters.identity)
        return Candidate(observation, descriptor, seen, change, evidence, identity)


def observe(method: Method[Any], frame: Frame, guess: Pose) -> Observation:
    """A close look near one place. The result is centred in the frame, and of a sane size."""
    observation: Observation = method.locate(frame, guess)
    pose, (width, height) = observation.pose, frame.size
    too_small = min(pose.width, pose.height) < min(SMALLEST, guess.width, guess.height)
    if too_small or pose.side > max(guess.side, width, height):
        pose = guess.at(pose.x, pose.y)
    pose = clamped(pose, (width, height))
    return observation if pose == observation.pose else replace(observation, pose=pose)
