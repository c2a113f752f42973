"""The former home of these names, until benchmarks/speed.py has moved."""

from bogglelab.solver.sieve.path_format import available_simd, chosen_simd

__all__ = ["available_simd", "chosen_simd"]
