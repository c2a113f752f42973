"""The name of a variant, such as `no-diagonals,dice=new`, both ways.

It is the user's own name, if any, and then `COLUMN=VALUE` for each swept key. Runs store it in
every row, so it is also all that a DataFrame has to say which of its columns were swept.
"""

from collections.abc import Iterable, Mapping


def variant_name(own: str, swept: Mapping[str, str]) -> str:
    """Join the user's name for a variant, which may be empty, and its swept values."""
    parts = [f"{column}={value}" for column, value in swept.items()]
    return ",".join([own, *parts] if own else parts)


def own_name(name: str, swept_columns: Iterable[str]) -> str:
    """Return the user's part of a variant's name, which is empty if it is only swept."""
    own = f",{name}"
    for column in swept_columns:
        own = own.partition(f",{column}=")[0]
    return own[1:]


def is_swept(column: str, name: str) -> bool:
    """Say whether a variant's name has a value for this column."""
    return f",{column}=" in f",{name}"
