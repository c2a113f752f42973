"""The value that `run` returns, which a notebook shows as a table of the run's variants."""

from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from bogglelab.config.keywords import FilePath
from bogglelab.errors import InputError, RunError

_MOST_ROWS = 40

if TYPE_CHECKING:
    _ConcretePath = Path
else:
    _ConcretePath = type(Path())  # Path itself can be subclassed only from Python 3.12


def _run_table(run: FilePath) -> str | None:
    """Tabulate a run's variants. None, as for a path below a run's, makes a notebook show text."""
    from bogglelab.analysis.metric_choice import own_metrics, standard_metrics
    from bogglelab.analysis.run_variants import variants_of
    from bogglelab.render.figures import value_and_interval
    from bogglelab.render.names import coverage, joint_description, metric_noun, variant_title

    try:
        every = variants_of(run)
        shown = every[:_MOST_ROWS]
        # Showing a value must not set off a pass over the rows.
        tallied = [m for m in own_metrics(shown) if all(data.tallied_moments(m) for data in shown)]
        metrics = [*tallied, *standard_metrics(shown)]
        rows = [
            "".join(f"<th>{escape(name)}</th>" for name in ["", "", *map(metric_noun, metrics)])
        ]
        for data in shown:
            means = (value_and_interval(data.mean(m), is_share=m.is_share) for m in metrics)
            cells = "".join(f"<td><b>{a}</b><br><small>{b}</small></td>" for a, b in means)
            rows.append(f"<th>{escape(variant_title(data))}</th><td>{coverage(data)}</td>{cells}")
    except (InputError, RunError):
        return None
    caption = f"{escape(joint_description(every))}. Means, with their 95% intervals."
    if shown != every:
        caption += f" The first {len(shown)} of {len(every):,} variants."
    return (
        f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"
        f"<p><small><code>{escape(str(run))}</code>: {caption}</small></p>"
    )


class RunPath(_ConcretePath):
    """The path of a run folder."""

    _repr_html_ = _run_table

    def __repr__(self) -> str:
        return repr(Path(self))


class RunUrl(str):
    """The URL of a run folder in S3."""

    _repr_html_ = _run_table
