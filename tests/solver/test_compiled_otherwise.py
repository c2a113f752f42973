"""The kernels compiled with bounds checks, and for a CPU with no vector extensions."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def python(*arguments, **environment):
    options = {"env": os.environ | environment, "capture_output": True, "text": True}
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, **options)


def test_kernels_for_a_generic_cpu_agree_and_stay_within_their_arrays():
    done = python("-m", "tests.solver.exercise", NUMBA_BOUNDSCHECK="1", NUMBA_CPU_NAME="generic")
    assert done.stdout == "agreed\n", done.stderr


def test_vectors_that_the_cpu_lacks_are_refused():
    done = python("-m", "bogglelab", "search", NUMBA_CPU_NAME="generic", BOGGLELAB_SIMD="avx2")
    assert done.returncode == 2
    assert "this CPU runs only portable" in done.stderr


@pytest.mark.parametrize("board", ["CA/TS", "CA/T?"])
def test_the_parts_of_a_first_start_leave_nothing_to_compile(tmp_path, board):
    setup = (
        "import logging; logging.basicConfig(level='INFO'); from tests.solver.solving import *;"
        "from bogglelab.solver.solver import *; from bogglelab.solver.first_start import *;"
        f"rules, b = rules_of(['CAT']), boards_of('{board}');"
    )
    parts = "[compile_sieve(p, rules, b.shape, b.tiles) for p in ('pass', 'trie', 'scoring')]"
    first, second = (
        python("-c", setup + work, BOGGLELAB_CACHE_DIR=str(tmp_path))
        for work in (parts, "Solver(rules).prepare(b)")
    )
    assert (first.returncode, "Compiling" in first.stderr) == (0, True)
    assert (second.returncode, second.stderr) == (0, "")
