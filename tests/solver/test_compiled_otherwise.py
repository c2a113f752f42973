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


def test_the_two_halves_of_a_first_start_leave_nothing_to_compile(tmp_path):
    setup = (
        "import logging; from tests.solver.solving import *; from bogglelab.solver.solver import *;"
        "logging.basicConfig(level='INFO'); rules, b = rules_of(['CAT']), boards_of('CA/TS');"
    )
    halves = "compile_sieve(rules, b.shape, b.tiles); compile_tries(rules, b.shape, b.tiles)"
    first, second = (
        python("-c", setup + work, BOGGLELAB_CACHE_DIR=str(tmp_path))
        for work in (halves, "Solver(rules).prepare(b)")
    )
    assert (first.returncode, "Compiling" in first.stderr) == (0, True)
    assert (second.returncode, second.stderr) == (0, "")
