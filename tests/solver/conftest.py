import pytest

from bogglelab.solver.sieve.path_format import available_simd


@pytest.fixture(params=["walk", "portable", "neon", "avx2", "avx512"], scope="module")
def method(request):
    """The walk, and the sieve on each vector path that this CPU runs."""
    if request.param == "walk":
        yield "walk"
        return
    if request.param not in available_simd():
        pytest.skip(f"this CPU has no {request.param}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOGGLELAB_SIMD", request.param)
        yield "sieve"
