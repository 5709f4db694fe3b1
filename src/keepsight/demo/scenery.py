"""The demo's pictures of things, seen from above: a beach, a parasol and a ball."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFilter

from keepsight.core.box import Point, Pose
from keepsight.project.tracks import Numbers

_PANELS = np.array(
    [(232, 56, 52), (252, 250, 244), (26, 106, 214), (255, 204, 38), (252, 250, 244), (30, 168, 96)]
)
_LIGHT = np.array([-0.42, -0.5, 0.757])  # from the top left; shadows fall the other way
_SHADOW = (70, 48, 36)
_FINE = 3  # shapes are drawn this much larger, then reduced, to smooth their edges


def beach(size: tuple[int, int]) -> Image.Image:
    """Rippled sand, with the sea along the top, towels and pebbles."""
    random = np.random.default_rng(7)

    def noise(cell: int) -> Numbers:
        coarse = random.normal(size=(size[1] // cell + 2, size[0] // cell + 2)).astype(np.float32)
        return np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC), float)

    y, x = np.indices(size[::-1])
    ripples = np.sin((y + 0.25 * x + 9 * noise(70)) / 3.2) * (1.6 + noise(120))
    picture = np.add((238, 214, 168), (2.5 * noise(90) + 1.6 * noise(2) + ripples)[..., None])
    inland = y - (112 - 0.045 * x + 11 * np.sin(x / 85) + 3 * noise(45))
    picture = _mix(picture, (205, 178, 132), np.clip((30 - inland) / 16, 0, 0.8))
    water = _mix((118, 214, 204), (14, 128, 172), np.clip(-inland / 105, 0, 1))
    water += 13 * np.exp(-((noise(17) * 3.5) ** 2))[..., None]
    picture = _mix(picture, water, np.clip(-inland / 12, 0, 1))
    for distance, width, strength in ((0, 4.0, 1.1), (-30, 2.4, 0.6)):
        foam = np.exp(-(((inland - distance + 1.5 * noise(9)) / width) ** 2))
        picture = _mix(picture, (255, 255, 255), np.clip(foam * strength, 0, 1))

    things = Image.new("RGBA", (size[0] * _FINE, size[1] * _FINE))
    pen = ImageDraw.Draw(things)
    _towel(pen, Pose(105, 205, 128, 62, -0.2), "#f28c6b")
    _towel(pen, Pose(845, 478, 132, 64, 0.16), "#5b7fc7")
    for across, down, radius, tone in random.uniform((0, 160, 1.2, 0), (*size, 3.4, 1), (46, 4)):
        ends = np.array([across - radius, down - radius, across + 1.5 * radius, down + radius])
        pen.ellipse((ends * _FINE).tolist(), "#fbf3e4" if tone > 0.5 else "#b9a184")
    for centre in ((268, 168), (640, 492)):
        pen.polygon(_ring(centre, [15, 5.5] * 5), "#e8743b")
    ground = _to_image(picture)
    lay(ground, things.reduce(_FINE), drop=2)
    return ground


def parasol(size: tuple[int, int], centre: Point, radius: float) -> Image.Image:
    """A layer of the picture's size, clear but for the parasol."""
    layer = Image.new("RGBA", (size[0] * _FINE, size[1] * _FINE))
    pen, rim = ImageDraw.Draw(layer), _ring(centre, [radius] * 12)
    hub = (centre[0] * _FINE, centre[1] * _FINE)
    for number, corner in enumerate(rim):
        light = 0.91 + 0.09 * math.cos((number + 0.5) * math.tau / 12 - 4)
        cloth = (18, 150, 156) if number % 2 else (255, 252, 244)
        pen.polygon([hub, corner, rim[(number + 1) % 12]], tuple(int(c * light) for c in cloth))
    pen.polygon(_ring(centre, [6] * 16), "#8a5a36")
    return layer.reduce(_FINE)


def lay(picture: Image.Image, layer: Image.Image, drop: int) -> None:
    """Put a layer on the picture, over a shadow that falls `drop` pixels down and to the right."""
    shade = layer.getchannel("A").filter(ImageFilter.GaussianBlur(1 + drop / 5))
    picture.paste(_SHADOW, (drop, drop), shade.point(lambda value: value * 0.3))
    picture.paste(layer, mask=layer)


def paint_ball(picture: Image.Image, ball: Pose) -> None:
    """Draw a lit beach ball and its shadow, placed to a fraction of a pixel."""
    radius = ball.width / 2
    reach = math.ceil(1.6 * radius)
    corner = (round(ball.x) - reach, round(ball.y) - reach)
    rows, columns = np.indices((2 * reach, 2 * reach)) + 0.5
    x, y = (columns + corner[0] - ball.x) / radius, (rows + corner[1] - ball.y) / radius
    shade = np.clip((1.15 - np.hypot(x - 0.22, y - 0.26)) / 0.35, 0, 1)
    picture.paste(_SHADOW, corner, _to_image(90 * shade))

    z = np.sqrt(np.clip(1 - x * x - y * y, 0, 1))
    cos, sin = math.cos(ball.angle), math.sin(ball.angle)
    across, down = x * cos + y * sin, (y * cos - x * sin) * 0.9 + z * 0.436  # the cap leans
    from_axis = np.hypot(across, down) * radius
    panel = np.arctan2(down, across) / math.tau * len(_PANELS)
    seam = np.round(panel).astype(int)
    past_seam = (panel - seam) * math.tau / len(_PANELS) * from_axis
    colour = _mix(
        _PANELS[(seam - 1) % len(_PANELS)],
        _PANELS[seam % len(_PANELS)],
        np.clip(past_seam + 0.5, 0, 1),
    )
    colour = _mix(colour, _PANELS[1], np.clip(0.2 * radius - from_axis, 0, 1))
    facing = np.clip(np.dstack([x, y, z]) @ _LIGHT, 0, 1)
    colour = _mix(colour * (0.6 + 0.42 * facing)[..., None], (255, 255, 255), 0.55 * facing**40)
    cover = np.clip((1 - np.hypot(x, y)) * radius + 0.5, 0, 1)
    picture.paste(_to_image(colour), corner, _to_image(255 * cover))


def _towel(pen: ImageDraw.ImageDraw, towel: Pose, colour: str) -> None:
    for share, fill in (
        (1, colour),
        (0.82, "#fdf8ee"),
        (0.72, colour),
        (0.62, "#fdf8ee"),
        (0.56, colour),
    ):
        pen.polygon([(x * _FINE, y * _FINE) for x, y in towel.scaled(share, 1).corners], fill)


def _ring(centre: Point, radii: list[float]) -> list[Point]:
    """Points at even angles around the centre, on the fine grid."""
    turns = np.linspace(0, math.tau, len(radii), endpoint=False)
    points = (centre + np.column_stack([np.cos(turns), np.sin(turns)]) * np.c_[radii]) * _FINE
    return [(x, y) for x, y in points.tolist()]


def _mix(under: ArrayLike, over: ArrayLike, share: Numbers) -> Numbers:
    mixed: Numbers = np.add(under, np.subtract(over, under) * share[..., None])
    return mixed


def _to_image(values: Numbers) -> Image.Image:
    return Image.fromarray(values.clip(0, 255).round().astype(np.uint8))
