"""From a question to the plan that a proof's folder keeps, and from that back to its goal."""

import json
import math
from dataclasses import replace
from functools import partial

from bogglelab.config.stored import Difference, StoredVariant
from bogglelab.config.variant import Variant
from bogglelab.errors import InputError
from bogglelab.explore.prove.classes import Classes, choose_buckets
from bogglelab.explore.prove.findings import Findings, named_boards
from bogglelab.explore.prove.question import Question
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.search import best_in_steps
from bogglelab.game.words import WordList
from bogglelab.parallel import ThreadPool
from bogglelab.results.conditions import Condition
from bogglelab.results.expressions import Expression
from bogglelab.runner.run_options import RunOptions
from bogglelab.store.inputs import load_word_list
from bogglelab.store.proof_folder import ProofPlan
from bogglelab.store.storage import Storage

_MOST_CHUNKS = 50_000

# A longer proof repays a longer search for its first threshold.
_FEWEST_STEPS, _MOST_STEPS, _CLASSES_PER_STEP = 30, 1000, 100
_FEW_BOARDS = 100_000  # which need no search


def make_plan(question: Question, options: RunOptions) -> ProofPlan:
    """Divide the boards into classes and, for the top few, search for a threshold to start from."""
    goal = question.goal
    classes = Classes(choose_buckets(goal), goal.symmetry.views)
    known = Findings(question.top, question.at_least or 0)
    if question.top and math.prod(map(len, goal.cell_codes)) > _FEW_BOARDS:
        steps = min(max(classes.count // _CLASSES_PER_STEP, _FEWEST_STEPS), _MOST_STEPS)
        pool = ThreadPool(
            options.workers, options.time_limit / 2 if options.has_time_limit else None
        )
        best = best_in_steps(goal, question.top, 0, steps, pool)
        known.add(named_boards(goal, best.cells, best.value))
    return ProofPlan(
        settings=json.loads(json.dumps(_stored(goal).to_json())),
        objective=goal.objective.text,
        dice=goal.dice,
        cells=tuple(goal.cell_codes),
        top=question.top,
        threshold=known.threshold,
        known=known.boards,
        buckets=tuple(classes.buckets),
        positions=classes.positions,
        chunk_size=max(
            math.isqrt(classes.positions) // 4, math.ceil(classes.positions / _MOST_CHUNKS)
        ),
    )


def goal_of(plan: ProofPlan, storage: Storage) -> Goal:
    """Rebuild a proof's goal from its folder."""
    variant = plan.variant.with_words(partial(load_word_list, storage))
    tiles = variant.source.tiles
    return Goal(
        variant.rules,
        variant.source,
        plan.dice,
        Expression.of_column(plan.objective),
        required=(),
        forbidden=WordList(""),
        keep=Condition(),
        wants_variety=False,
        cells=tuple(tuple(tiles[code] for code in codes) for codes in plan.cells),
    )


def require_same_question(question: Question, plan: ProofPlan, folder: str) -> None:
    """Refuse a folder whose proof does not answer the question. One for a lower score does."""
    goal, is_rollable = question.goal, bool(question.goal.dice_name)
    changes = list(map(str, plan.variant.differences(_stored(goal))))
    if bool(plan.variant.source.as_dice()) != is_rollable:
        changes = [f"--rollable is {'new' if is_rollable else 'gone'}"]
    elif not changes and plan.dice != goal.dice:
        changes.append("the dice limit the tiles differently")
    if plan.cells != tuple(goal.cell_codes) and not changes:
        changes.append("--cells differ")
    if plan.objective != goal.objective.text:
        changes.append(str(Difference("objective", plan.objective, goal.objective.text)))
    if plan.top != question.top or (not plan.top and (question.at_least or 0) < plan.threshold):
        before = f"--top {plan.top}" if plan.top else f"--at-least {plan.threshold}"
        now = f"--top {question.top}" if question.top else f"--at-least {question.at_least}"
        changes.append(f"{before} → {now}")
    if changes:
        raise InputError(
            f"{folder} holds a proof with other settings ({'; '.join(changes[:6])}). Change them "
            "back, choose another folder with --out, or start over with --overwrite."
        )


def _stored(goal: Goal) -> StoredVariant:
    return StoredVariant.of(Variant(goal.source, replace(goal.rules, tags=()), count=0))
