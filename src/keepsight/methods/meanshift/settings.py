"""What a user can set or switch off in the mean-shift method."""

from dataclasses import dataclass
from typing import ClassVar, Self

from keepsight.methods.settings import CommonSettings, within


@dataclass(frozen=True, kw_only=True)
class MeanShift(CommonSettings):
    """Multi-template mean shift: for soft, spinning or colourful targets, and small computers.

    Attributes:
        colour: Use histograms of hue and brightness.
        texture: Use histograms of local binary patterns.
        directions: Use histograms of edge directions.
        parts: Keep about this many parts along each side of the box, each with its own
            histograms. 1 is the paper's, and cannot tell scale or angle.
        background: Weigh bins against the target's surroundings.
        scale: Follow the target's size.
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
        regression: Let a regression take over from the templates once its pool is full.
        pool: The samples that fill the pool. A frame gives about 15.
        ridge: How firmly the regression is tied to its last state. Higher resists occluders
            better, and follows a change of look more slowly.
    """

    name: ClassVar[str] = "meanshift"
    retired: ClassVar[tuple[str, ...]] = ("stretch",)

    colour: bool = True
    texture: bool = True
    directions: bool = True
    parts: int = within(6, 1, 8)
    background: bool = True
    scale: bool = True
    angle: bool = True
    starts: int = within(3, 0, 9)
    steps: int = within(3, 1, 100)
    threshold: float = within(0.98, 0, 1)
    templates: int = within(4, 1, 100)
    transformed: bool = True
    occluded: bool = True
    relit: bool = True
    learning_rate: float = within(0.05, 0, 1)
    second_templates: int = within(2, 0, 9)
    regression: bool = True
    pool: int = within(9, 1, 500)
    ridge: float = within(3.0, 0.001)

    @classmethod
    def paper(cls) -> Self:
        """The method as published: all of its parts, with its values, and none of ours."""
        return cls(
            scan=False,
            verifier=False,
            look_alikes=False,
            directions=False,
            parts=1,
            background=False,
            scale=False,
            angle=False,
            starts=0,
            steps=20,
            templates=3,
            pool=200,
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.colour or self.texture or self.directions):
            raise ValueError("meanshift settings: colour, texture and directions cannot all be off")
