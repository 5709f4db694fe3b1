"""What a user can set or switch off in the correlation method."""

from dataclasses import dataclass
from typing import ClassVar, Self

from keepsight.methods.settings import CommonSettings, within


@dataclass(frozen=True, kw_only=True)
class Correlation(CommonSettings):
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
        anchor: Hold on to the last given box: align to its picture (Lucas-Kanade) while the
            target still looks like it, and draw the filters slightly back to it.
    """

    name: ClassVar[str] = "correlation"

    gradients: bool = True
    texture: bool = True
    ridge: float = within(0.01, 0)
    mask: bool = True
    temporal_gradients: float = within(18.0, 0)
    temporal_texture: float = within(27.0, 0)
    coupling: float = within(0.3, -0.5)
    admm_rounds: int = within(1, 1, 100)
    peak_fusion: bool = True
    learning_rate: float = within(0.28, 0, 1)
    update_threshold: float = within(0.2, 0)
    scale: bool = True
    angle: bool = True
    colour_vote: bool = True
    outline: bool = True
    anchor: bool = True

    @classmethod
    def paper(cls) -> Self:
        """The method as published: all of its parts, with its values, and none of ours."""
        return cls(
            scan=False,
            edge_boxes=True,
            verifier=False,
            look_alikes=False,
            kalman=False,
            admm_rounds=4,
            learning_rate=0.15,
            angle=False,
            colour_vote=False,
            outline=False,
            anchor=False,
        )

    @property
    def failure_threshold(self) -> float:
        return self.update_threshold

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.gradients or self.texture):
            raise ValueError("correlation settings: gradients and texture cannot both be off")
