"""What `solve`, `check`, `play` and `dice` say to people."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from bogglelab.game.board import path_names
from bogglelab.game.rules import Rules
from bogglelab.messages import counted, escape_control_characters
from bogglelab.render.grids import text_grid, text_rows
from bogglelab.render.terminal import bold, paragraphs, text_table, wrap_words

if TYPE_CHECKING:  # each imports more than the others' commands need
    from bogglelab.analysis.percentiles import ScoreRank
    from bogglelab.boards.check import CheckResult, Verdict
    from bogglelab.boards.dice_sets import DicePresets, Rollability
    from bogglelab.boards.play import Game
    from bogglelab.boards.solve import SolveResult
    from bogglelab.solver.solution import Solution

_MISSED_SHOWN = 10


def solutions_text(result: "SolveResult", *, hints: bool) -> Iterator[str]:
    """Yield a report on each board, with a grid of `hints` if asked."""
    for solution in result.solutions():
        yield _solution_text(solution, result, hints)


def _solution_text(solution: "Solution", result: "SolveResult", hints: bool) -> str:
    rules, board = result.config.rules, solution.board
    is_hex = rules.topology(board.shape).is_hex
    blocks = [text_grid(board, is_hex=is_hex)]
    if hints:
        cells = [f"{hint.starts}/{hint.uses}" for hint in solution.cell_words.values()]
        title = "Words that start at each cell / that use it:"
        blocks.append("\n".join([title, *text_rows(board.shape, cells, is_hex=is_hex)]))
    if not result.with_paths:
        groups = groupby(sorted(solution.words, key=len), len)
        blocks.append("\n".join(wrap_words(words, f"{n:>2} letters  ") for n, words in groups))
    elif solution.words:
        rows = [(w, solution.points[w], path_names(solution.paths[w])) for w in solution.words]
        blocks.append(text_table(["word", "points", "path"], rows))
    for name, tagged in solution.tags.items():
        totals = _totals(tagged)
        if name in solution.weights:
            totals = "{:,.2f} words and {:,.2f} points, by weight".format(
                *solution.tag_totals(name)
            )
        blocks.append(f"{name}: {totals}\n{wrap_words(tagged, '  ')}".rstrip())

    ending = [bold(_totals(solution.points)) + escape_control_characters(f" ({rules})")]
    if rules.letter_values and solution.best_word:
        ending.append(
            f"The best is {solution.best_word}, for {counted(solution.best_points, 'point')}."
        )
    if result.rank:
        ending.append(rank_text(result.rank(solution.score)))
    return paragraphs([*blocks, "\n".join(ending)])


def _totals(points: dict[str, int]) -> str:
    return f"{counted(len(points), 'word')}, {counted(sum(points.values()), 'point')}"


def rank_text(rank: "ScoreRank") -> str:
    """Say how many of a run's boards a score beats."""
    from bogglelab.render import figures

    percent, interval = figures.percentage(rank.share_below)
    beaten = {0: "every one", rank.boards: "none"}.get(rank.at_least, percent)
    sentence = f"It beats {beaten} of {counted(rank.boards, 'board')} (95% interval {interval}%)"
    if 0 < (share_as_good := rank.at_least / rank.boards) < figures.RARE:
        return f"{sentence}; about {figures.odds(share_as_good)} does as well."
    return f"{sentence}."


def verdicts_text(result: "CheckResult") -> str:
    """Give a line for each word, with its points and path or the reason that it fails."""
    rows = []
    for verdict in result.verdicts:
        if verdict.path:
            answer, detail = (
                "yes",
                f"{counted(verdict.points, 'point')}: {path_names(verdict.path)}",
            )
        else:
            answer, detail = "no", _refusal(verdict, result.rules)
        rows.append((verdict.word, answer, detail + _tags(verdict)))
    return text_table([], rows)


def guess_text(game: "Game", verdict: "Verdict", is_counted: bool) -> str:
    """Say what became of a player's word."""
    if not verdict.valid:
        outcome = _refusal(verdict, game.rules)
    elif is_counted:
        outcome = f"+{verdict.points}, making {game.score}{_tags(verdict)}"
    else:
        outcome = "already found"
    return escape_control_characters(f"{verdict.word}: {outcome}")


def game_over_text(game: "Game") -> str:
    """Give the final score, and the best words that were missed."""
    solution, missed = game.solution, game.missed()[:_MISSED_SHOWN]
    lines = [
        "\n" + bold(f"Score: {game.score}"),
        f"You found {len(game.found):,} of {counted(solution.word_count, 'word')}, "
        f"on a board worth {counted(solution.score, 'point')}.",
    ]
    for name, tagged in solution.tags.items():
        if playable := tagged.keys() & solution.points.keys():
            lines.append(
                f"Tagged {name}: {len(playable & game.found.keys()):,} of {len(playable):,}."
            )
    if missed:
        rows = [("", word, solution.points[word]) for word in missed]
        lines += ["Best words missed:", text_table([], rows)]
    return "\n".join(lines)


def _refusal(verdict: "Verdict", rules: Rules) -> str:
    match verdict.reason:
        case "too-short":
            return f"too short: a word has at least {rules.min_length} letters"
        case "too-long":
            return f"too long: a word has at most {rules.max_length} letters"
        case "not-on-board":
            return "not on the board"
    return f"not a word in {rules.dictionary_name}"


def _tags(verdict: "Verdict") -> str:
    return f" ({', '.join(verdict.tags)})" if verdict.tags else ""


def presets_text(presets: "DicePresets") -> str:
    """Give a line for each preset of dice."""
    rows = [
        (each.name, edition.title, str(each.shape), edition.min_length, edition.scoring)
        for each in presets.sets
        if (edition := each.edition)
    ]
    return text_table(["preset", "edition", "shape", "shortest word", "scoring"], rows)


def rollability_text(result: "Rollability") -> str:
    """Say whether the dice can roll the board, and if not, why."""
    if result.reason:
        text = f"No, the {result.dice_name} dice cannot roll {result.board}: {result.reason}."
    else:
        text = f"Yes, the {result.dice_name} dice can roll {result.board}."
    return escape_control_characters(text)
