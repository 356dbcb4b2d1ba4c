"""The geometry of a diagram. x runs right and y runs down, in pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class Shape:
    """A circle or a box, by its centre. Arrows stop at its edge."""

    x: float
    y: float
    width: float = 0
    height: float = 0
    round: bool = False

    @property
    def left(self) -> Point:
        return self.x - self.width / 2, self.y

    @property
    def right(self) -> Point:
        return self.x + self.width / 2, self.y

    @property
    def top(self) -> Point:
        return self.x, self.y - self.height / 2

    @property
    def bottom(self) -> Point:
        return self.x, self.y + self.height / 2

    def edge(self, target: Point, gap: float = 0) -> Point:
        """Where the ray from the centre to `target` is `gap` outside the shape."""
        dx, dy = abs(target[0] - self.x), abs(target[1] - self.y)
        if not self.width or not (dx or dy):
            return self.x, self.y
        if self.round:
            reach = self.width / 2
        else:
            reach = math.hypot(dx, dy) / max(2 * dx / self.width, 2 * dy / self.height)
        return toward((self.x, self.y), target, reach + gap)


@dataclass(frozen=True)
class Grid(Shape):
    """A matrix. Rows and columns count from 0."""

    rows: int = 1
    columns: int = 1

    def cell(self, i: int, j: int) -> Shape:
        if not (0 <= i < self.rows and 0 <= j < self.columns):
            raise ValueError(f"A {self.rows}×{self.columns} grid has no cell ({i}, {j}).")
        width, height = self.width / self.columns, self.height / self.rows
        x, y = self.left[0] + (j + 0.5) * width, self.top[1] + (i + 0.5) * height
        return Shape(x, y, width, height)

    def row(self, i: int) -> Shape:
        first = self.cell(i, 0)
        return Shape(self.x, first.y, self.width, first.height)

    def column(self, j: int) -> Shape:
        first = self.cell(0, j)
        return Shape(first.x, self.y, first.width, self.height)


def toward(start: Point, target: Point, distance: float) -> Point:
    """The point at `distance` from `start` on the way to `target`."""
    if start == target:
        raise ValueError(f"A line cannot start and end at the same point, {start}.")
    share = distance / math.dist(start, target)
    return start[0] + share * (target[0] - start[0]), start[1] + share * (target[1] - start[1])


def beside(start: Point, end: Point, along: float, left: float) -> Point:
    """The point a share `along` the way from start to end, then `left` pixels to the left."""
    x, y = toward(start, end, along * math.dist(start, end))
    return toward((x, y), (x + end[1] - start[1], y - end[0] + start[0]), left)


def path(*parts: str | Point) -> str:
    """SVG path data from commands and points."""
    return " ".join(p if isinstance(p, str) else f"{p[0]:.1f},{p[1]:.1f}" for p in parts)


def rounded(points: Sequence[Point], radius: float = 10) -> str:
    """A path through the points, with its corners rounded."""
    parts: list[str | Point] = ["M", points[0]]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        r = min(radius, math.dist(before, corner) / 2, math.dist(corner, after) / 2)
        parts += ["L", toward(corner, before, r), "Q", corner, toward(corner, after, r)]
    return path(*parts, "L", points[-1])


def brace(start: Point, end: Point, depth: float) -> str:
    """A curly brace whose tip points to the left of the way from start to end."""
    curl = min(depth / math.dist(start, end), 0.25)

    def at(along: float, out: float) -> Point:
        return beside(start, end, along, out * depth)

    return path(
        *("M", start, "Q", at(0, 0.5), at(curl, 0.5), "L", at(0.5 - curl, 0.5)),
        *("Q", at(0.5, 0.5), at(0.5, 1), "Q", at(0.5, 0.5), at(0.5 + curl, 0.5)),
        *("L", at(1 - curl, 0.5), "Q", at(1, 0.5), end),
    )
