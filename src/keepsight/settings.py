"""What can be set or switched off in each method. The defaults suit all footage."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, TypeAlias


def _within(default: float, low: float, high: float = math.inf) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class _Common:
    """Settings of the search for a lost target, which both methods share.

    Attributes:
        scan: Look for a lost target by sliding the method's model over the whole frame.
        edge_boxes: Look for it among Edge Boxes proposals.
        distance_prior: The log odds that a candidate gains by being at the last known place
            (the second term of Eq. 33 in the coupled-filters paper).
        look_alikes: Remember what stood beside the target, and never take it for the target.
    """

    name: ClassVar[str]

    scan: bool = True
    edge_boxes: bool = False
    distance_prior: float = _within(1.15, 0)
    look_alikes: bool = True

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            given = f"{self.name} setting {setting.name}={value!r}"
            if setting.type is bool:
                if not isinstance(value, bool):
                    raise ValueError(f"{given}: expected true or false")
                continue
            low, high = setting.metadata["range"]
            kind, wanted = (int, "whole number") if setting.type is int else (float, "number")
            number = isinstance(value, int | kind) and not isinstance(value, bool)
            if not (number and math.isfinite(value) and low <= value <= high):
                span = f"from {low:g} to {high:g}" if high < math.inf else f"of {low:g} or more"
                raise ValueError(f"{given}: expected a {wanted} {span}")


@dataclass(frozen=True, kw_only=True)
class Correlation(_Common):
    """The coupled space-time filters: the default, and the more accurate method.

    Attributes:
        gradients: Use the filter on oriented gradients (Eq. 10).
        texture: Use the filter on local binary patterns and colour (Eq. 11).
        ridge: Weight of the filters' own size (lambda in Eq. 14).
        mask: Confine the filters to the target (M in Eq. 14).
        temporal_gradients: How firmly the gradient filter is tied to its last state (xi).
            Higher resists occluders better, and follows a change of look more slowly.
        temporal_texture: The same for the texture filter (zeta).
        coupling: How firmly the two filters' responses are tied to each other (Eq. 15).
            0 trains them apart, and -0.5 trains only their mean.
        admm_rounds: Solver rounds a frame (Eq. 16-22). Each costs about a tenth of a frame.
        peak_fusion: Weigh each filter by the sigmoid of its peak (Eq. 29-31), not equally.
        learning_rate: The share of the newly solved filter in the next one (Eq. 34).
        update_threshold: Learn only from peaks above this share of the usual peak (T0).
        scale: Follow the target's size.
        angle: Follow its turning in the plane of the picture.
        colour_vote: Let the colours that set it off from its surroundings vote on its place.
        outline: Draw the box of a soft target towards the patch of those colours.
        anchor: Align to the last given box's picture while the target still looks like it.
    """

    name: ClassVar[str] = "correlation"

    gradients: bool = True
    texture: bool = True
    ridge: float = _within(0.01, 0)
    mask: bool = True
    temporal_gradients: float = _within(18.0, 0)
    temporal_texture: float = _within(27.0, 0)
    coupling: float = _within(0.3, -0.5)
    admm_rounds: int = _within(1, 1, 100)
    peak_fusion: bool = True
    learning_rate: float = _within(0.28, 0, 1)
    update_threshold: float = _within(0.2, 0)
    scale: bool = True
    angle: bool = True
    colour_vote: bool = True
    outline: bool = True
    anchor: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.gradients or self.texture):
            raise ValueError("correlation settings: gradients and texture cannot both be off")


@dataclass(frozen=True, kw_only=True)
class MeanShift(_Common):
    """Multi-template mean shift: for soft, spinning or colourful targets, and small computers.

    Attributes:
        colour: Use histograms of hue and brightness.
        texture: Use histograms of local binary patterns.
        directions: Use histograms of edge directions.
        parts: Keep about this many parts along each side of the box, each with its own
            histograms. 1 is the paper's, and cannot tell scale, stretch or angle.
        background: Weigh bins against the target's surroundings.
        scale: Follow the target's size.
        stretch: Follow the ratio of its width to its height.
        angle: Follow its turning.
        starts: Start mean shift from this many of the best places on a coarse grid.
            0 starts from the last position alone, and loses quick targets.
        steps: The most mean-shift steps from each start.
        threshold: Average the candidates that score at least this share of the best one.
        templates: The number of first templates, the target itself included. Without the
            regression, each costs as much time as the first.
        transformed: Have sheared copies among them.
        occluded: Have half-covered copies among them.
        relit: Have lighter and darker copies among them.
        learning_rate: The share of a new view in a renewed template.
        second_templates: How many areas of a failed frame propose positions in the next.
        kalman: Carry a lost target onward with an extended Kalman filter.
        regression: Let a regression take over from the templates once its pool is full.
        pool: The samples that fill the pool. A frame gives about 15.
        ridge: How firmly the regression is tied to its last state. Higher resists occluders
            better, and follows a change of look more slowly.
    """

    name: ClassVar[str] = "meanshift"

    colour: bool = True
    texture: bool = True
    directions: bool = True
    parts: int = _within(6, 1, 8)
    background: bool = True
    scale: bool = True
    stretch: bool = False
    angle: bool = True
    starts: int = _within(3, 0, 9)
    steps: int = _within(3, 1, 100)
    threshold: float = _within(0.98, 0, 1)
    templates: int = _within(4, 1, 100)
    transformed: bool = True
    occluded: bool = True
    relit: bool = True
    learning_rate: float = _within(0.05, 0, 1)
    second_templates: int = _within(2, 0, 9)
    kalman: bool = True
    regression: bool = True
    pool: int = _within(9, 1, 500)
    ridge: float = _within(3.0, 0.001)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.colour or self.texture or self.directions):
            raise ValueError("meanshift settings: colour, texture and directions cannot all be off")


Settings: TypeAlias = Correlation | MeanShift
METHODS: dict[str, type[Settings]] = {"correlation": Correlation, "meanshift": MeanShift}


def settings_for(method: str | Settings, /, **changes: Any) -> Settings:
    """The settings of a method given by name or as settings, with some fields changed."""
    if isinstance(method, str) and method.strip().lower() in METHODS:
        method = METHODS[method.strip().lower()]()
    if not isinstance(method, Correlation | MeanShift):
        raise ValueError(f"unknown method {method!r}: expected {' or '.join(METHODS)}")
    known = [setting.name for setting in fields(method)]
    for name in changes:
        if name not in known:
            raise ValueError(f"{method.name} has no setting {name!r}; it has {', '.join(known)}")
    return replace(method, **changes)


def parse_settings(text: str) -> Settings:
    """Read a method as typed: `correlation`, or `correlation:ridge=0.1,mask=false`."""
    method, _, rest = text.partition(":")
    pairs = (pair.partition("=") for pair in rest.split(",") if pair.strip())
    return settings_for(method, **{name.strip(): _parse_value(value) for name, _, value in pairs})


def _parse_value(text: str) -> bool | int | float | str:
    for number in int, float:
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.strip().lower(), text)
