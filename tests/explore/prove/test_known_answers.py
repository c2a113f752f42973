"""Dan Vanderkam's published results, with ENABLE2K."""

import pytest

import bogglelab
from tests.support import reference_data

CELLS = "pbd aei rs st/lr aei nt gd/sp aei nt aei/ts aei rn sd"


@pytest.mark.parametrize(
    ("boards", "at_least", "count", "best"),
    [
        ({"rows": 2, "cols": 2}, 14, 45, ["AE/ST", 18]),
        ({"cells": CELLS}, 3500, 2, ["PERS/LATG/SINE/TERS", 3625]),
        pytest.param({"rows": 3, "cols": 3}, 500, 42, ["DES/LAT/PER", 545], marks=pytest.mark.slow),
    ],
)
def test_a_published_proof(boards, at_least, count, best):
    words = reference_data("enable2k.txt.gz")
    found = bogglelab.prove(
        dictionary=words, at_least=at_least, workers=1, progress=False, **boards
    )
    assert (found.attrs["proved"], len(found)) == (True, count)
    assert found.loc[0, ["board", "score"]].tolist() == best
