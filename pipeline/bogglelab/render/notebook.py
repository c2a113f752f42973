"""`bogglelab.run`, whose result shows in a notebook as a table of the run's variants."""

import functools
import os
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec

from bogglelab.errors import InputError, RunError
from bogglelab.runner import job

Arguments = ParamSpec("Arguments")

_MOST_ROWS = 40


def _as_table(run: str | os.PathLike[str]) -> str | None:
    """The table as HTML. None, as for a path made from a run's, lets the notebook show its text."""
    from bogglelab.analysis.metric_choice import own_metrics, standard_metrics
    from bogglelab.analysis.run_variants import variants_of
    from bogglelab.render.figures import reading
    from bogglelab.render.names import joint_description

    try:
        every = variants_of(run)
        outcomes = every[:_MOST_ROWS]
        # Showing a value must not set off a pass over the rows.
        tallied = [m for m in own_metrics(outcomes) if all(o.tallied_moments(m) for o in outcomes)]
        metrics = [*tallied, *standard_metrics(outcomes)]
        rows = ["".join(f"<th>{escape(n)}</th>" for n in ["", "", *(m.noun for m in metrics)])]
        for outcome in outcomes:
            means = (reading(outcome.mean(m), is_share=m.is_share) for m in metrics)
            cells = "".join(f"<td><b>{a}</b><br><small>{b}</small></td>" for a, b in means)
            rows.append(f"<th>{escape(outcome.title)}</th><td>{outcome.coverage}</td>{cells}")
    except (InputError, RunError):
        return None
    description = joint_description(outcome.description for outcome in every)
    rest = f" The first {len(outcomes)} of {len(every):,} variants." * (outcomes != every)
    return (
        f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"
        f"<p><small><code>{escape(str(run))}</code>: "
        f"{escape(description)}. Means, with their 95% intervals.{rest}</small></p>"
    )


if TYPE_CHECKING:
    _ConcretePath = Path
else:
    _ConcretePath = type(Path())  # Path itself can be subclassed only from Python 3.12


class RunPath(_ConcretePath):
    _repr_html_ = _as_table

    def __repr__(self) -> str:
        return repr(Path(self))


class RunUrl(str):
    _repr_html_ = _as_table


def _shown_as_table(run: Callable[Arguments, Path | str]) -> Callable[Arguments, Path | str]:
    @functools.wraps(run)
    def shown(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Path | str:
        folder = run(*arguments, **keywords)
        return RunUrl(folder) if isinstance(folder, str) else RunPath(folder)

    shown.__module__ = __name__  # where pickle looks for it
    return shown


run = _shown_as_table(job.run)
