"""How often the 95% intervals of `odds` and `rarity` hold the exact answer. Nothing is timed.

    python benchmarks/chances_coverage.py [CASE...]

The cases `tag`, `alone`, `nearly` and `either` are those of short themed lists.
The exact answers come from listing every board, except where a source is named.
"""

import logging
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from measuring import heading, row

import bogglelab

sys.path.append(str(Path(__file__).parents[1]))
from measuring import config_of

from tests.explore.exact import exact_odds, exact_values

SIX = {"rows": 2, "cols": 3}
WEIGHTS = {"letters": {"A": 1, "E": 1, "R": 1, "S": 0.5, "T": 1, "Qu": 0.3, "I": 1, "Z": 8}, **SIX}
DICE = {"dice": ["AZZN", "EZN", "SZZ", "TZZQu", "RZE", "IZS", "ZZ"], **SIX}
BLANKS = {"dice": ["A?Z", "T(E|Qu)", "TZ#", "(A|T)H", "EU?", "TThZ"], **SIX}
ONE_OF_EACH = {"bag": dict.fromkeys("ABCDEFGHIJKLMNOP", 1)}
ANIMALS = {"CAT", "COW", "EEL", "EWE", "OWL", "OCELOT"}  # no short one leads to OCELOT
LONG_WORDS_PAY = {"scoring": {3: 1, 6: 11}}


def zoo(words, z):
    """Settings for some animals, with their letters and `z` times as much of a useless one."""
    return {"letters": dict.fromkeys("ACELOTW", 1) | {"Z": z}, "dictionary": words}


def odds_case(word, truth=None, precision="2%", **game):
    def trial(seed):
        return bogglelab.odds(word, precision=precision, seed=seed, workers=1, **game).iloc[0]

    return f"`odds {word}`", truth or exact_odds([word], **game)[word], trial


def rarity_case(column, rarer_than, **game):
    """For the first value that fewer boards than `rarer_than` reach, or else the highest."""
    values, chances = exact_values(column, **game)
    tail = np.cumsum(np.bincount(values, chances)[::-1])[::-1]
    value = min(np.count_nonzero(tail >= rarer_than), len(tail) - 1)

    def trial(seed):
        return bogglelab.rarity(f"{column} >= {value}", seed=seed, workers=1, **game).iloc[-1]

    return f"`rarity {column} >= {value}`", tail[value], trial


def themed_case(column, least, **game):
    values, chances = exact_values(column, **game)

    def trial(seed):
        return bogglelab.rarity(f"{column} >= {least}", seed=seed, workers=1, **game).iloc[-1]

    return f"`rarity {column} >= {least}`", chances[values >= least].sum(), trial


def main():
    logging.disable(logging.INFO)
    with tempfile.TemporaryDirectory() as folder:
        words = config_of(dictionary="us").rules.words.words
        path = Path(folder, "words.txt")
        path.write_text("\n".join(w for w in words if len(w) < 8 and set(w) <= set("AEINRSTQU")))
        few = {"dictionary": path}
        cases = {
            "toe": ("`new` dice (Vanderkam)", 1000, lambda: odds_case("TOE", 0.190966, **few)),
            "blanks": (
                "2×3 dice with Qu and blanks",
                1000,
                lambda: odds_case("EQUATE", **BLANKS, **few),
            ),
            "repeats": ("2×3 weights", 1000, lambda: odds_case("TREAT", **WEIGHTS, **few)),
            "long": (
                "4×4 from 16 unlike tiles",  # which has 2,310,264 paths of 12 cells
                1000,
                lambda: odds_case(
                    "ABCDEFGHIJKL", 2_310_264 / math.perm(16, 12), "5%", **ONE_OF_EACH, **few
                ),
            ),
            "weights": ("2×3 weights", 200, lambda: rarity_case("score", 1e-6, **WEIGHTS, **few)),
            "dice": (
                "2×3 from seven dice",
                200,
                lambda: rarity_case("word_count", 2e-5, **DICE, **few),
            ),
            "longest": (
                "2×3 weights",
                200,
                lambda: rarity_case("longest_length", 0, **WEIGHTS, **few),
            ),
            "tag": (
                "2×3, six animals, and a tag of OCELOT",
                400,
                lambda: themed_case(
                    "one_count", 1, tags={"one": {"OCELOT"}}, **SIX, **zoo(ANIMALS, 25)
                ),
            ),
            "alone": (
                "2×3, where OCELOT is enough and CAT is no help",
                400,
                lambda: themed_case(
                    "score", 11, **LONG_WORDS_PAY, **SIX, **zoo({"CAT", "OCELOT"}, 12)
                ),
            ),
            "nearly": (
                "Seven cells, where OCELOT needs COW too",
                400,
                lambda: themed_case(
                    "score", 12, layout="..../...#", **LONG_WORDS_PAY, **zoo({"COW", "OCELOT"}, 6)
                ),
            ),
            "either": (
                "2×3, where OCELOT or three short animals will do",
                400,
                lambda: themed_case("score", 3, **SIX, **zoo(ANIMALS, 25)),
            ),
        }
        heading("Question", "Boards", "Exact", "Trials", "Covered", "Mean estimate ÷ exact")
        for name in sys.argv[1:] or cases:
            boards, trials, case = cases[name]
            question, truth, trial = case()
            found = Parallel(n_jobs=-1)(delayed(trial)(seed) for seed in range(trials))
            covered = np.mean([f.probability_low <= truth <= f.probability_high for f in found])
            ratio = np.nan_to_num([f.probability for f in found]).mean() / truth
            row(question, boards, f"{truth:.3g}", trials, f"{covered:.1%}", f"{ratio:.4f}")


if __name__ == "__main__":
    main()
