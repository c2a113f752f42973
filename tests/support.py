"""What tests in every folder share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bogglelab.config.settings import Settings
from bogglelab.store.open_settings import open_settings

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "bogglelab"]


def posix_only(need):
    """Mark a test that Windows cannot run."""
    return pytest.mark.skipif(os.name != "posix", reason=f"needs {need}")


def bogglelab(*arguments, **options):
    """Run the real command in a process of its own."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def config_of(config=None, **keywords):
    """Resolve settings as a public function would."""
    return open_settings(Settings.from_keywords(config, None, keywords), "test")


def reference_data(name):
    """A file that belongs to other people, and so is not in this repository."""
    folder = os.environ.get("BOGGLELAB_REFERENCE_DATA")
    if not folder:
        pytest.skip("BOGGLELAB_REFERENCE_DATA is not set")
    return Path(folder) / name


def missing(what):
    """Skip for want of a system program or file, unless this is CI, which installs them."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")


def system_program(name):
    return shutil.which(name) or missing(name)
