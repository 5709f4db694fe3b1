"""Thin edges, the nearly straight groups that they form, and how groups continue one another.

After section 3.1 of Zitnick and Dollar, "Edge Boxes" (2014). Their edge detector is a trained
forest; ours is the colour gradient of Di Zenzo (1986). An edge's direction is kept as the cosine
and sine of twice its normal's angle, so that opposite gradients agree.
"""

import math

import numpy as np
from numpy.typing import NDArray

from keepsight.kernels.compiler import Floats, inline, kernel

Integers = NDArray[np.int32]

BORDER = 2  # pixels at the rim of a patch that hold no edges
FAINT = 0.035  # the smallest step that is an edge, where black to white is 1
COLOUR_GAIN = 6.0  # on squared colour differences, which are smaller than those of brightness
GROUP_SPREAD = math.cos(2 * math.radians(30))  # how far an edge may turn from its group's first
MIN_AFFINITY = 0.05
MAX_LINKS = 8
NO_GROUP = -1

MASS, X, Y, COS, SIN, LEFT, TOP, RIGHT, BOTTOM = range(9)
"""The columns of a table of groups: summed strength, centre, direction and inclusive bounds."""


@kernel
def measure_gradients(patch: Floats, gradients: Floats) -> None:
    """Fill `gradients` (3, rows, columns) with each pixel's step height and direction."""
    planes, rows, columns = patch.shape
    for y in range(rows - 2):
        energy, cos, sin = gradients[0, y + 1], gradients[1, y + 1], gradients[2, y + 1]
        for x in range(columns):
            energy[x] = cos[x] = sin[x] = 0
        for plane in range(planes):
            gain = np.float32((COLOUR_GAIN if plane else 1) / 16)
            above, level, below = patch[plane, y], patch[plane, y + 1], patch[plane, y + 2]
            for x in range(columns - 2):
                falling, rising = below[x + 2] - above[x], above[x + 2] - below[x]
                across = falling + rising + np.float32(2) * (level[x + 2] - level[x])
                down = falling - rising + np.float32(2) * (below[x + 1] - above[x + 1])
                energy[x + 1] += gain * (across * across + down * down)
                cos[x + 1] += gain * (across * across - down * down)
                sin[x + 1] += gain * np.float32(2) * across * down
        for x in range(columns):
            length = np.sqrt(cos[x] * cos[x] + sin[x] * sin[x]) + np.float32(1e-12)
            energy[x] = np.sqrt((energy[x] + length) * np.float32(0.5))
            cos[x] /= length
            sin[x] /= length


@kernel
def thin_edges(gradients: Floats, edges: Floats) -> None:
    """Keep the pixels whose step is the highest across the edge, and zero the rest.

    An edge's strength is the root of its step, as a faint outline is still an outline.
    """
    rows, columns = edges.shape
    for y in range(rows):
        for x in range(columns):
            edges[y, x] = 0
    for y in range(rows - 2 * BORDER):
        above, level, below = gradients[0, y + 1], gradients[0, y + 2], gradients[0, y + 3]
        for x in range(columns - 2 * BORDER):
            step, cos, sin = level[x + 2], gradients[1, y + 2, x + 2], gradients[2, y + 2, x + 2]
            sideways = (step > level[x + 1]) & (step >= level[x + 3])
            upright = (step > above[x + 2]) & (step >= below[x + 2])
            falling = (step > above[x + 1]) & (step >= below[x + 3])
            rising = (step > above[x + 3]) & (step >= below[x + 1])
            straight, slanted = sideways if cos > 0 else upright, falling if sin > 0 else rising
            crest = (straight if abs(cos) > abs(sin) else slanted) & (step > np.float32(FAINT))
            edges[y + 2, x + 2] = np.sqrt(step) if crest else np.float32(0)


@kernel
def group_edges(
    edges: Floats, gradients: Floats, labels: Integers, pixels: Integers, groups: Floats
) -> tuple[int, int]:
    """Join touching edges of nearly one direction. Return the numbers of groups and of edges.

    `labels` gets each pixel's group, `pixels` each edge's (y, x), and `groups` a row a group.
    """
    rows, columns = edges.shape
    for y in range(rows):
        for x in range(columns):
            labels[y, x] = NO_GROUP
    count = queued = done = 0
    for top in range(rows):
        for left in range(columns):
            if edges[top, left] == 0 or labels[top, left] != NO_GROUP:
                continue
            cos, sin = gradients[1, top, left], gradients[2, top, left]
            labels[top, left], pixels[queued, 0], pixels[queued, 1] = count, top, left
            first = queued
            queued += 1
            while done < queued:
                for y in range(pixels[done, 0] - 1, pixels[done, 0] + 2):
                    for x in range(pixels[done, 1] - 1, pixels[done, 1] + 2):
                        alike = gradients[1, y, x] * cos + gradients[2, y, x] * sin > GROUP_SPREAD
                        if (edges[y, x] > 0) & (labels[y, x] == NO_GROUP) & alike:
                            labels[y, x], pixels[queued, 0], pixels[queued, 1] = count, y, x
                            queued += 1
                done += 1
            _summarise(edges, gradients, pixels[first:queued], groups[count])
            count += 1
    return count, queued


@inline
def _summarise(edges: Floats, gradients: Floats, pixels: Integers, group: Floats) -> None:
    mass = across = down = cos = sin = 0.0
    top = bottom = pixels[0, 0]
    left = right = pixels[0, 1]
    for pixel in range(len(pixels)):
        y, x = pixels[pixel, 0], pixels[pixel, 1]
        strength = edges[y, x]
        mass, across, down = mass + strength, across + strength * x, down + strength * y
        cos, sin = cos + strength * gradients[1, y, x], sin + strength * gradients[2, y, x]
        left, right, bottom = min(left, x), max(right, x), max(bottom, y)
    length = math.sqrt(cos * cos + sin * sin) + 1e-12
    group[MASS], group[X], group[Y] = mass, across / mass, down / mass
    group[COS], group[SIN] = cos / length, sin / length
    group[LEFT], group[TOP], group[RIGHT], group[BOTTOM] = left, top, right, bottom


@kernel
def link_groups(
    labels: Integers, pixels: Integers, groups: Floats, links: Integers, affinities: Floats
) -> None:
    """List, for each group, the groups within two pixels that continue it, and how well.

    `links` and `affinities` are (groups, MAX_LINKS); NO_GROUP ends a shorter list.
    """
    for group in range(len(groups)):
        for slot in range(MAX_LINKS):
            links[group, slot] = NO_GROUP
    for pixel in range(len(pixels)):
        y, x = pixels[pixel, 0], pixels[pixel, 1]
        own = labels[y, x]
        for place in range(13, 25):  # the later half of the 5x5 pixels around
            other = labels[y - 2 + place // 5, x - 2 + place % 5]
            if (other != NO_GROUP) & (other != own):
                affinity = _affinity(groups, own, other)
                if affinity > MIN_AFFINITY:
                    _link(links, affinities, own, other, affinity)
                    _link(links, affinities, other, own, affinity)


@inline
def _affinity(groups: Floats, one: int, other: int) -> float:
    """The product of the squared cosines between each group and the line that joins them."""
    across, down = groups[one, X] - groups[other, X], groups[one, Y] - groups[other, Y]
    cos, sin, span = across * across - down * down, 2 * across * down, across * across + down * down
    first = span - groups[one, COS] * cos - groups[one, SIN] * sin
    second = span - groups[other, COS] * cos - groups[other, SIN] * sin
    return float(first * second / (4 * span * span + 1e-12))


@inline
def _link(links: Integers, affinities: Floats, own: int, other: int, affinity: float) -> None:
    for slot in range(MAX_LINKS):
        if links[own, slot] == NO_GROUP or links[own, slot] == other:
            links[own, slot], affinities[own, slot] = other, affinity
            return
