"""Boards and dice at hand, with no run folder."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack, overload

from bogglelab.boards.check import check_words
from bogglelab.boards.dice_sets import DicePresets, DiceSet, SpellableWords, examine_dice
from bogglelab.boards.roll import roll_boards
from bogglelab.boards.solve import solve_boards
from bogglelab.config.keywords import (
    Amount,
    ConfigSource,
    DiceSource,
    GameKeywords,
    ScoreKeywords,
    SolveKeywords,
)
from bogglelab.config.settings import Settings
from bogglelab.errors import error_context
from bogglelab.game.board import Board
from bogglelab.readers.dataframes import ArrowData, is_table
from bogglelab.render.board_answers import rollability_text
from bogglelab.render.notebook_solution import NotebookSolution
from bogglelab.solver.solution import Solution
from bogglelab.values import flattened, whole_number

if TYPE_CHECKING:  # `solve` is quicker without it
    import pandas as pd

log = logging.getLogger(__name__)

# Text such as "CATS/QuIEN/ROLP/MUGE", a list of rows, or the `board` of a solution.
WrittenBoard = str | Iterable[Iterable[str]] | Board

_MOST_ROLLED = 10**9  # more would not fit in memory


def solve(
    board: WrittenBoard,
    *,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[SolveKeywords],
) -> Solution:
    """Find a board's words, their points, and the paths that spell them.

    Args:
        board: Text such as "CATS/QuIEN/ROLP/MUGE", or a list of rows.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `dictionary="us"`. They override `config`.

    Returns:
        A solution with `words`, `word_count`, `score`, `points`, `paths`, `best_word`,
        `best_points`, `cells_used`, `cell_words`, `tags` and `weights`.
        A notebook shows it as a grid.

    Example:
        >>> solution = bogglelab.solve("CAT/ERS", dictionary="us", min_length=6)
        >>> solution.words, solution.score
        (['RECAST'], 3)
    """
    result = solve_boards(Settings.from_keywords(config, variant, settings), board)
    return NotebookSolution.of(next(result.solutions()))


def check(
    board: "WrittenBoard | pd.DataFrame | ArrowData",
    *words: str | Iterable[str],
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[GameKeywords],
) -> "pd.DataFrame":
    """Say whether words count on a board, or why not.

    Args:
        board: Text such as "CATS/QuIEN/ROLP/MUGE", or a list of rows. With no `words`, it may be
            a table with the columns `board` and `word`, and perhaps `bonuses`.
        words: The words, one by one or as any iterable.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `dictionary="us"`. They override `config`.

    Returns:
        A row for each word, with `valid`, `reason`, `points`, `path` and any `tags`. For a table,
        it is the table with `valid`, `reason` and `points` added.

    Example:
        >>> verdicts = bogglelab.check("CATS/QuIEN/ROLP/MUGE", "quiet", "zebra")
        >>> verdicts["valid"].tolist(), verdicts["reason"][1]
        ([True, False], 'not-on-board')
    """
    import pandas as pd

    given = Settings.from_keywords(config, variant, settings)
    if is_table(board) and not words:
        from bogglelab.boards.check_table import check_frame

        return check_frame(given, board)
    result = check_words(given, board, flattened(words))
    return pd.DataFrame(result.to_json(), columns=result.columns)


def roll(
    count: Amount,
    *,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[GameKeywords],
) -> "pd.Series[str]":
    """Roll the boards that a run with the same source and seed would start with.

    Args:
        count: How many boards to roll.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `seed=1` or `dice="classic"`. They override `config`.

    Returns:
        The boards' tiles, without bonuses. The seed, given or drawn, is in `attrs["seed"]`.

    Example:
        >>> bogglelab.roll(1, seed=1).tolist()
        ['SONE/RGOM/NATL/TENT']
    """
    with error_context("count"):
        wanted = whole_number(count, 0, _MOST_ROLLED)
    return roll_boards(Settings.from_keywords(config, variant, settings), wanted).to_series()


def score_boards(
    boards: Iterable[object] | ArrowData,
    *,
    config: ConfigSource | None = None,
    words: bool = False,
    workers: int | None = 1,
    variant: str | None = None,
    **settings: Unpack[ScoreKeywords],
) -> "pd.DataFrame":
    """Solve many boards, far more quickly than `solve` in a loop would.

    Args:
        boards: Any iterable of boards, or a pandas, Polars or Arrow table with a column `board`
            and perhaps `bonuses`.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        words: Whether to add a column with each board's words.
        workers: How many threads to use. None means one for each core.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `dictionary="us"` or `columns=["cells_used"]`. They
            override `config`.

    Returns:
        A row for each board, with a run's columns. `board_id` is its position in the input, and a
        pandas index is kept.

    Example:
        >>> bogglelab.score_boards(["CATS/QuIEN/ROLP/MUGE", "XX/XX"])["score"].tolist()
        [579, 0]
    """
    from bogglelab.boards.score import score_frame  # which imports pandas

    return score_frame(
        Settings.from_keywords(config, variant, settings), boards, words=words, workers=workers
    )


def tiles(boards: Iterable[object] | ArrowData) -> "pd.DataFrame":
    """Split boards into their tiles, taken as they are written, so that Q stays Q.

    Args:
        boards: Boards of one shape, in any form that `score_boards` takes.

    Returns:
        A categorical column for each cell, named r0c0, r0c1 and so on. A pandas index is kept.

    Example:
        >>> bogglelab.tiles(["QuA/TS"]).iloc[0].to_dict()
        {'r0c0': 'Qu', 'r0c1': 'A', 'r1c0': 'T', 'r1c1': 'S'}
    """
    from bogglelab.boards.score import tile_frame  # which imports pandas

    return tile_frame(boards)


@overload
def dice() -> "pd.DataFrame": ...
@overload
def dice(
    name: DiceSource | None = None,
    *,
    can_roll: WrittenBoard,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[GameKeywords],
) -> bool: ...
@overload
def dice(
    name: DiceSource | None = None,
    *,
    words: bool = False,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[GameKeywords],
) -> list[str]: ...
def dice(
    name: DiceSource | None = None,
    *,
    can_roll: WrittenBoard | None = None,
    words: bool = False,
    config: ConfigSource | None = None,
    variant: str | None = None,
    **settings: Unpack[GameKeywords],
) -> "pd.DataFrame | list[str] | bool":
    """List the presets of dice, or examine one set.

    Args:
        name: A preset, a file of dice, or a list of dice.
        can_roll: A board, to ask whether the dice can show it. A note gives any reason.
        words: Whether to list the words that some roll can spell, if its tiles touch.
        config: A config file, a dict of the same form, or a run folder, to take settings from.
        variant: Which variant of an experiment to take. By default, it is the first.
        settings: Keys of a config, such as `dictionary="us"`. They override `config`.

    Returns:
        The dice, as a list that `dice=` takes. With `can_roll` it is a bool, with `words` a list of
        words, and with no arguments at all a DataFrame of the presets.

    Example:
        >>> bogglelab.dice("classic")[:2]
        ['AACIOT', 'ABILTY']
        >>> bogglelab.dice("new", can_roll="FO/RK")
        False
    """
    result = examine_dice(
        Settings.from_keywords(config, variant, settings), name, can_roll=can_roll, words=words
    )
    match result:
        case DicePresets():
            import pandas as pd

            return pd.DataFrame(result.to_json())
        case DiceSet():
            return result.dice
        case SpellableWords():
            return result.words
    if result.reason:
        log.info("%s", rollability_text(result))
    return result.reason is None
