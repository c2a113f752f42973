"""The value that `solve` returns, which a notebook shows as a grid."""

from dataclasses import fields
from typing import Self

from bogglelab.render.grids import html_solution
from bogglelab.solver.solution import Solution


class NotebookSolution(Solution):
    """A `Solution` that can draw itself."""

    @classmethod
    def of(cls, solution: Solution) -> Self:
        return cls(**{each.name: getattr(solution, each.name) for each in fields(solution)})

    def _repr_html_(self) -> str:
        is_hex = self.rules is not None and self.rules.topology(self.board.shape).is_hex
        return html_solution(self.board, self.points, is_hex=is_hex)
