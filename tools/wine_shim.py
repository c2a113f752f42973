"""Write bcryptprimitives.dll, which Wine 8 lacks, to the path given.

Packages written in Rust load it for ProcessPrng. This one has no code, and forwards that function.
"""

import struct
import sys
from pathlib import Path

name, forward = b"ProcessPrng\0", b"advapi32.SystemFunction036\0"
exports = struct.pack("<IIHHIIIIIII", 0, 0, 0, 0, 0x1032, 1, 1, 1, 0x1028, 0x102C, 0x1030)
exports += struct.pack("<IIH", 0x1032 + len(name), 0x1032, 0) + name + forward

# The headers of a PE file: DOS, COFF, optional (in three parts), directories, and one section.
head = b"MZ".ljust(60, b"\0") + struct.pack("<I", 64) + b"PE\0\0"
head += struct.pack("<HHIIIHH", 0x8664, 1, 0, 0, 0, 240, 0x2022)
head += struct.pack("<HBBIIIIIQII", 0x20B, 0, 0, 0, 512, 0, 0, 0, 0x6F000000, 4096, 512)
head += struct.pack("<HHHHHHIIIIHH", 6, 0, 0, 0, 6, 0, 0, 0x2000, 512, 0, 3, 0x160)
head += struct.pack("<QQQQII", 0, 0, 0, 0, 0, 16)
head += struct.pack("<II", 0x1000, len(exports)).ljust(128, b"\0")
head += struct.pack("<8sIIII12xI", b".edata", len(exports), 0x1000, 512, 512, 0x40000040)
Path(sys.argv[1]).write_bytes(head.ljust(512, b"\0") + exports.ljust(512, b"\0"))
