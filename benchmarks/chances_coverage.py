"""How often the 95% intervals of `odds` and `rarity` hold the exact answer. Nothing is timed.

    python benchmarks/chances_coverage.py [CASE...]

The cases `alone`, `nearly`, `either` and `tag` are those of short themed lists.
The exact answers come from listing every board, except where a source is named.
"""

import logging
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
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
# No shorter animal leads to OCELOT.
ANIMALS = {"CAT", "COW", "EEL", "EWE", "OWL", "OCELOT"}
ZOO = {"letters": dict.fromkeys("ACELOTW", 1) | {"Z": 25}, "dictionary": ANIMALS}
PATHS_OF_12 = 2_310_264  # on a 4×4 board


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


def themed_case(column, least, truth=None, **game):
    if truth is None:
        values, chances = exact_values(column, **game)
        truth = chances[values >= least].sum()

    def trial(seed):
        return bogglelab.rarity(f"{column} >= {least}", seed=seed, workers=1, **game).iloc[-1]

    return f"`rarity {column} >= {least}`", truth, trial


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
                "4×4 from 16 unlike tiles",
                1000,
                lambda: odds_case(
                    "ABCDEFGHIJKL", PATHS_OF_12 / math.perm(16, 12), "5%", **ONE_OF_EACH, **few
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
            "alone": (
                "2×3, six animals, of which OCELOT alone is enough",
                400,
                lambda: themed_case("score", 11, scoring={3: 1, 6: 11}, **SIX, **ZOO),
            ),
            "nearly": (
                "Seven cells, where OCELOT needs one more animal",
                400,
                lambda: themed_case("score", 12, scoring={3: 1, 6: 11}, layout="..../...#", **ZOO),
            ),
            "either": (
                "2×3, where OCELOT or three short animals will do",
                400,
                lambda: themed_case("score", 3, **SIX, **ZOO),
            ),
            "tag": (
                "4×4 from 16 unlike tiles, and a tag of one word",
                400,
                lambda: themed_case(
                    "one_count",
                    1,
                    PATHS_OF_12 / math.perm(16, 12),
                    dictionary={"ABCDEFGHIJKL", *ANIMALS},
                    tags={"one": {"ABCDEFGHIJKL"}},
                    **ONE_OF_EACH,
                ),
            ),
        }
        heading("Question", "Boards", "Exact", "Trials", "Covered", "Mean estimate ÷ exact")
        for name in sys.argv[1:] or cases:
            boards, trials, case = cases[name]
            question, truth, trial = case()
            found = [trial(seed) for seed in range(trials)]
            covered = np.mean([f.probability_low <= truth <= f.probability_high for f in found])
            ratio = np.nan_to_num([f.probability for f in found]).mean() / truth
            row(question, boards, f"{truth:.3g}", trials, f"{covered:.1%}", f"{ratio:.4f}")


if __name__ == "__main__":
    main()
