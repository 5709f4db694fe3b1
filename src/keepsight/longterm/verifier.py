"""The verifier: it gathers the cues on a box, and adds them up to log odds of being the target."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.kernels.compiler import Floats
from keepsight.longterm import cues
from keepsight.longterm.descriptors import Similarity, describe
from keepsight.longterm.distractors import Distractors
from keepsight.longterm.evidence import Cues
from keepsight.longterm.gallery import Gallery
from keepsight.longterm.parameters import LongTermParameters
from keepsight.methods.protocol import Match, Method, Observation

SMALLEST = 4.0  # pixels a side, that a target may shrink to


class Candidate(NamedTuple):
    """A place that may hold the target, and the evidence on it.

    Attributes:
        similarity: Its descriptor's, to the target's gallery.
        identity: Log odds that it is the target, with no track behind it.
    """

    observation: Observation
    descriptor: Floats
    similarity: Similarity
    cues: Cues
    identity: float

    @property
    def pose(self) -> Pose:
        return self.observation.pose

    @property
    def strength(self) -> float:
        return self.observation.strength


class Verifier:
    """It knows the scene's distractors, and is handed a gallery of the target."""

    def __init__(self, parameters: LongTermParameters) -> None:
        self._parameters = parameters
        self.distractors = Distractors(parameters)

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

    def _weigh(self, observation: Observation, descriptor: Floats, gallery: Gallery) -> Candidate:
        parameters, seen = self._parameters, gallery.similarity(descriptor)
        histograms = cues.histogram_match(seen, gallery.usual, parameters)
        rivals = self.distractors.similarity(descriptor, observation.pose)
        evidence = Cues(
            strength=observation.strength,
            histograms=max(histograms, -parameters.histogram_floor),
            mismatch=min(histograms + parameters.histogram_floor, 0),
            distractor=cues.distractor_match(seen, *rivals, parameters),
            presence=observation.presence,
        )
        identity = evidence.log_odds(parameters.identity)
        return Candidate(observation, descriptor, seen, evidence, identity)


def observe(method: Method[Any], frame: Frame, guess: Pose) -> Observation:
    """A close look near one place. The result is centred in the frame, and of a sane size."""
    observation: Observation = method.locate(frame, guess)
    pose, (width, height) = observation.pose, frame.size
    too_small = min(pose.width, pose.height) < min(SMALLEST, guess.width, guess.height)
    if too_small or pose.side > max(guess.side, width, height):
        pose = guess.at(pose.x, pose.y)
    pose = pose.at(min(max(pose.x, 0.0), float(width)), min(max(pose.y, 0.0), float(height)))
    return observation if pose == observation.pose else replace(observation, pose=pose)
