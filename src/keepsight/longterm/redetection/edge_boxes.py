"""Edge Boxes (Zitnick and Dollar, 2014): boxes that wholly enclose many contours.

These are the instance-specific proposals of the coupled-filters paper, section 3.5. An edge group
inside a box counts for its mass, times one minus the strongest chain of affinities that leads from
it out of the box. The paper follows those chains anew for each box, and so can afford only a
coarse search. We follow them once: taking the groups that a group leads to from the strongest
chain down, each adds a *claim*, a rectangle and the mass that a box earns by enclosing it. Running
sums of the claims then give the score of a box at every position.
"""

import math

import numpy as np
from numba import carray

from keepsight.core.box import Pose
from keepsight.core.frame import Frame
from keepsight.features.sampling import MAX_COLUMNS, sample
from keepsight.kernels.compiler import Floats, inline, kernel
from keepsight.kernels.simd import on_stack
from keepsight.longterm.redetection.edges import (
    BORDER,
    BOTTOM,
    LEFT,
    MASS,
    MAX_LINKS,
    MIN_AFFINITY,
    NO_GROUP,
    RIGHT,
    TOP,
    Integers,
    group_edges,
    link_groups,
    measure_gradients,
    thin_edges,
)

MAX_PIXELS = 128 * 96
TARGET_SIDE = 20  # patch pixels along the target's side, where the region is small enough
SCALES = 2 ** np.linspace(-1, 1, 7)
MIN_SIDE = 4  # patch pixels; a smaller box holds no contour
SIZE_PENALTY = 1.5  # kappa: larger boxes hold more edges by chance
MAX_OVERLAP = 0.6
MAX_CHAIN = 8  # groups followed from each group
_FRONTIER = MAX_CHAIN * MAX_LINKS + 1


class EdgeBoxes:
    """Proposes places where an object may be. It holds only scratch space."""

    def __init__(self) -> None:
        self._planes = np.empty((3, 3 * MAX_PIXELS), np.float32)
        self._labels = np.empty(MAX_PIXELS, np.int32)
        self._pixels = np.empty((MAX_PIXELS, 2), np.int32)
        self._groups = np.empty((MAX_PIXELS, BOTTOM + 1), np.float32)
        self._links = np.empty((MAX_PIXELS, MAX_LINKS), np.int32)
        self._affinities = np.empty((MAX_PIXELS, MAX_LINKS), np.float32)
        self._claims = np.empty((MAX_PIXELS * MAX_CHAIN, 5), np.float32)
        self._boxes = np.empty((MAX_PIXELS * len(SCALES), 5), np.float32)

    def __reduce__(self) -> tuple[type["EdgeBoxes"], tuple[()]]:
        return EdgeBoxes, ()

    def propose(self, frame: Frame, region: Pose, like: Pose, count: int) -> list[Pose]:
        """Up to `count` upright boxes in an upright region, best first.

        They have the shape of the upright box around `like`, from half to twice its size. The
        region is read into at most MAX_PIXELS pixels, so a target under about a twentieth of its
        side is too small to see: search a large frame for it part by part.
        """
        zoom = min(
            TARGET_SIDE / like.side,
            math.sqrt(MAX_PIXELS) / region.side,
            MAX_COLUMNS / max(region.width, region.height),
        )
        rows, columns = int(region.height * zoom), int(region.width * zoom)
        sizes = np.rint(np.outer(SCALES, like.box[2:]) * zoom).astype(np.int32)
        sizes = sizes[((sizes >= MIN_SIDE) & (sizes < (columns - BORDER, rows - BORDER))).all(1)]
        if not len(sizes):
            return []
        patch, gradients, maps = (
            room[: 3 * rows * columns].reshape(3, rows, columns) for room in self._planes
        )
        sample(frame, Pose(region.x, region.y, columns / zoom, rows / zoom), patch)
        claims = self._claims_of(patch, gradients, maps[0])
        boxes = self._boxes[: find_peaks(claims, sizes, maps, self._boxes)]
        boxes = boxes[np.argsort(-boxes[:, 4], kind="stable")]
        boxes = boxes[: suppress_overlaps(boxes, count), :4].astype(float)
        boxes[:, :2] += (boxes[:, 2:] - (columns, rows)) / 2
        return [Pose(*box) for box in (boxes / zoom + (region.x, region.y, 0, 0)).tolist()]

    def _claims_of(self, patch: Floats, gradients: Floats, edges: Floats) -> Floats:
        labels = self._labels[: edges.size].reshape(edges.shape)
        measure_gradients(patch, gradients)
        thin_edges(gradients, edges)
        found, length = group_edges(edges, gradients, labels, self._pixels, self._groups)
        groups = self._groups[:found]
        link_groups(labels, self._pixels[:length], groups, self._links, self._affinities)
        return self._claims[: stake_claims(groups, self._links, self._affinities, self._claims)]


@kernel
def stake_claims(groups: Floats, links: Integers, affinities: Floats, claims: Floats) -> int:
    """Write rows of left, top, right, bottom (inclusive) and mass; return how many.

    From each group, this is Dijkstra's search for the chains with the largest products.
    """
    reached = carray(on_stack(links, _FRONTIER), _FRONTIER)
    chains = carray(on_stack(affinities, _FRONTIER), _FRONTIER)
    count = 0
    for start in range(len(groups)):
        reached[0], chains[0], known, best = start, 1, 1, 0
        left, top, right, bottom = np.inf, np.inf, 0.0, 0.0
        for step in range(MAX_CHAIN):
            group, chain = reached[best], chains[best]
            chains[best] = -1  # settled
            left, top = min(left, groups[group, LEFT]), min(top, groups[group, TOP])
            right, bottom = max(right, groups[group, RIGHT]), max(bottom, groups[group, BOTTOM])
            for slot in range(MAX_LINKS):
                if links[group, slot] == NO_GROUP:
                    break
                onward = chain * affinities[group, slot]
                known = _offer(reached, chains, known, links[group, slot], onward)
            weaker = 0.0
            for place in range(known if step < MAX_CHAIN - 1 else 0):
                if chains[place] > weaker:
                    best, weaker = place, chains[place]
            claim = claims[count]
            claim[0], claim[1], claim[2], claim[3] = left, top, right, bottom
            claim[4] = groups[start, MASS] * (chain - weaker)
            count += 1
            if weaker == 0:
                break
    return count


@inline
def _offer(reached: Integers, chains: Floats, known: int, group: int, chain: float) -> int:
    """Note a chain to a group, unless a stronger one is known. Return the groups now known."""
    if chain < MIN_AFFINITY:
        return known
    for place in range(known):
        if reached[place] == group:
            if 0 < chains[place] < chain:
                chains[place] = chain
            return known
    reached[known], chains[known] = group, chain
    return known + 1


@kernel
def find_peaks(claims: Floats, sizes: Integers, maps: Floats, boxes: Floats) -> int:
    """Write the boxes that outscore their neighbours of the same size; return how many.

    `maps` is (3, rows, columns): the edges, which are overwritten, and room for two more.
    A row of `boxes` is left, top, width, height and score.
    """
    edge_sums, scores = maps[0], maps[1]
    rows, columns = scores.shape
    _accumulate(edge_sums, rows, columns)
    count = 0
    for size in range(len(sizes)):
        width, height = sizes[size, 0], sizes[size, 1]
        _score_boxes(claims, edge_sums, width, height, scores)
        for y in range(rows - height - 1):
            above, level, below = scores[y], scores[y + 1], scores[y + 2]
            margins = maps[2, 0]
            for x in range(columns - width - 1):
                earlier = max(above[x], above[x + 1], above[x + 2], level[x], np.float32(1e-3))
                later = max(level[x + 2], below[x], below[x + 1], below[x + 2])
                margins[x] = level[x + 1] - max(
                    earlier + np.float32(1e-5), later - np.float32(1e-5)
                )
            for x in range(columns - width - 1):
                if margins[x] > 0:
                    box = boxes[count]
                    box[0], box[1], box[2], box[3] = x + 1, y + 1, width, height
                    box[4] = level[x + 1]
                    count += 1
    return count


@inline
def _score_boxes(
    claims: Floats, edge_sums: Floats, width: int, height: int, scores: Floats
) -> None:
    """Score the box whose top-left pixel is at each place. Edges in its middle do not count."""
    rows, columns = scores.shape[0] - height + 1, scores.shape[1] - width + 1
    for y in range(rows + 1):
        for x in range(columns + 1):
            scores[y, x] = 0
    for claim in range(len(claims)):
        # A box's own outline lies on its rim, so it may enclose one pixel more all round.
        left, top = max(int(claims[claim, 2]) - width, 0), max(int(claims[claim, 3]) - height, 0)
        right, bottom = (
            min(int(claims[claim, 0]) + 2, columns),
            min(int(claims[claim, 1]) + 2, rows),
        )
        if (left < right) & (top < bottom):
            mass = claims[claim, 4]
            scores[top, left] += mass
            scores[top, right] -= mass
            scores[bottom, left] -= mass
            scores[bottom, right] += mass
    _accumulate(scores, rows, columns)
    gain = np.float32((width + height) ** -SIZE_PENALTY)
    near, far = width // 4 - 1, width - width // 4 - 1
    for y in range(rows):
        upper, lower = edge_sums[y + height // 4 - 1], edge_sums[y + height - height // 4 - 1]
        corners = upper[near:], upper[far:], lower[near:], lower[far:]
        for x in range(columns):
            middle = corners[0][x] - corners[1][x] - corners[2][x] + corners[3][x]
            scores[y, x] = (scores[y, x] - middle) * gain


@inline
def _accumulate(values: Floats, rows: int, columns: int) -> None:
    """Turn the top-left part of `values` into its summed-area table."""
    for y in range(rows):
        running = np.float32(0)
        for x in range(columns):
            running += values[y, x]
            values[y, x] = running
    for y in range(rows - 1):
        for x in range(columns):
            values[y + 1, x] += values[y, x]


@kernel
def suppress_overlaps(boxes: Floats, wanted: int) -> int:
    """Move to the front the boxes that overlap no earlier such box much; return how many."""
    kept = 0
    for index in range(len(boxes)):
        if kept >= wanted:
            break
        x, y, width, height = boxes[index, 0], boxes[index, 1], boxes[index, 2], boxes[index, 3]
        clashes = 0
        for other in range(kept):
            across = min(x + width, boxes[other, 0] + boxes[other, 2]) - max(x, boxes[other, 0])
            down = min(y + height, boxes[other, 1] + boxes[other, 3]) - max(y, boxes[other, 1])
            shared = max(across, 0) * max(down, 0)
            both = width * height + boxes[other, 2] * boxes[other, 3]
            clashes += shared > MAX_OVERLAP * (both - shared)
        if clashes == 0:
            for column in range(boxes.shape[1]):
                boxes[kept, column] = boxes[index, column]
            kept += 1
    return kept
