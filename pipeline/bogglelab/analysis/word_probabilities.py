"""How likely each word is to be on a board."""

from typing import TYPE_CHECKING

import pyarrow as pa

from bogglelab.analysis.memory import MemoryBudget
from bogglelab.analysis.run_variants import open_run, variants_of
from bogglelab.analysis.stored_rows import RunLocation
from bogglelab.analysis.variant_data import variant_named
from bogglelab.results.estimates import share_intervals
from bogglelab.store.word_table import word_tables

if TYPE_CHECKING:
    import pandas as pd


def word_probabilities(run: RunLocation, *, variant: str | None = None) -> "pd.DataFrame":
    """List every word that the rules allow, with the share of the boards that hold it."""
    folder = open_run(run)
    variants = variants_of(folder)
    if variant is not None:
        variants = [variant_named(variants, variant)]
    budget = MemoryBudget("Name one with `variant=`, or query them with `bogglelab sql`.")
    tables = []
    counts = word_tables(folder, [data.entry for data in variants], unfound=True)
    for data, table in zip(variants, counts, strict=True):
        hits = table["boards"].to_numpy()
        shares = share_intervals(hits / data.repeats, data.boards / data.repeats)
        for suffix, column in zip(("", "_low", "_high"), shares, strict=True):
            table = table.append_column(f"probability{suffix}", pa.array(column))
        tables.append(table)
        mean_bytes = sum(table.nbytes for table in tables) / len(tables)
        budget.check(f"the words of {len(variants):,} variants", mean_bytes * len(variants))
    frame: pd.DataFrame = pa.concat_tables(tables).to_pandas()
    return frame
