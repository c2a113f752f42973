import os
import subprocess
import sys
import uuid
from pathlib import Path

import fsspec
import pytest

from tests.runner.runs import WORDS, free_port, is_listening, process, run, wait_for


@pytest.fixture(scope="session")
def word_list(tmp_path_factory):
    path = tmp_path_factory.mktemp("inputs") / "few.txt"
    path.write_text("\n".join(WORDS))
    return str(path)


@pytest.fixture
def config(word_list):
    """Small enough for the reference solver."""
    return {
        "boards": {"count": 250, "seed": 7},
        "rules": {"dictionary": word_list},
        "output": {"shard_size": 100},
    }


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture(scope="session")
def long_config(word_list, tmp_path_factory):
    """An experiment of 20 shards, to be disturbed."""
    path = tmp_path_factory.mktemp("inputs") / "long.toml"
    path.write_text(
        f"""
        boards = {{count = 10_000, seed = 3}}
        rules = {{dictionary = '{word_list}'}}
        output = {{shard_size = 1_000}}
        sweep = {{"boards.dice" = ["new", "classic"]}}
        """
    )
    return path


@pytest.fixture(scope="session")
def undisturbed(long_config, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    run(long_config, folder, {"output.shard_size": 3_333})
    return folder


class Gate:
    """Holds the workers that a test starts once their run has some number of shards.

    So a run is still under way when the test disturbs it, however busy the machine is.
    """

    def __init__(self, path):
        self.path = path
        self.allow(2)

    def allow(self, shards=10**9):
        draft = self.path.with_suffix(".new")
        draft.write_text(str(shards))
        draft.replace(self.path)


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("hooks")), prepend=os.pathsep)
    monkeypatch.setenv("GATE", str(tmp_path / "gate"))
    return Gate(tmp_path / "gate")


@pytest.fixture(scope="session")
def s3_server():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]
    with process(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_for(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The URL of an empty bucket, which this process and its children can reach."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": s3_server,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    name = uuid.uuid4().hex
    fsspec.filesystem("s3", skip_instance_cache=True).mkdir(name)
    return f"s3://{name}"
