"""One description of a picture, for Ziggurat and for the peers."""

import json
import math
from dataclasses import asdict, dataclass

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class View:
    """A volume is seen from `turns` evenly spaced azimuths, at level 0, one sample to a voxel."""

    store: str
    mode: str
    pixel_size: float
    size: tuple[int, int] = (1024, 1024)
    azimuth: float = 22.5
    elevation: float = 25
    fov: float = 0
    turns: int = 8
    window: tuple[float, float] = (100, 4000)
    peak_opacity: float = 0.2

    def within_window(self, share: float) -> float:
        return self.window[0] + share * (self.window[1] - self.window[0])

    @property
    def clear_below(self) -> float:
        """Where the opacity starts to rise: 400 in the usual window."""
        return self.within_window(1 / 13)

    @property
    def threshold(self) -> float:
        """1000 in the usual window."""
        return self.within_window(3 / 13)

    def axes(self, turn: int) -> tuple[Vector, Vector]:
        """The camera's forward and up directions."""
        a, e = math.radians(self.azimuth + 360 * turn / self.turns), math.radians(self.elevation)
        forward = math.sin(a) * math.cos(e), math.sin(e), math.cos(a) * math.cos(e)
        return forward, (math.sin(a) * math.sin(e), -math.cos(e), math.cos(a) * math.sin(e))

    def eye_distance(self, diagonal: float) -> float:
        half_height = self.size[1] * self.pixel_size / 2
        return half_height / math.tan(math.radians(self.fov / 2)) if self.fov else diagonal

    def options(self) -> dict[str, object]:
        """The same view in Ziggurat's words."""
        options = {
            "mode": self.mode,
            "size": "{}x{}".format(*self.size),
            "pixel-size": self.pixel_size,
            "azimuth": self.azimuth,
            "elevation": self.elevation,
            "fov": self.fov,
            "window": "{}:{}".format(*self.window),
        }
        if self.mode == "composite":
            options["opacity"] = f"{self.clear_below:g}:0,{self.window[1]}:{self.peak_opacity}"
        if self.mode == "iso":
            options["threshold"] = f"{self.threshold:g}"
        return options

    def arguments(self) -> list[str]:
        return [self.store, *(str(x) for k, v in self.options().items() for x in (f"--{k}", v))]

    def to_json(self) -> str:
        return json.dumps(asdict(self))
