import os
from functools import cache
from pathlib import Path

import pytest

from tests.runner.runs import WORDS, run
from tests.runner.s3_server import S3Server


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
def expected(config, tmp_path):
    """An undisturbed run of `config`."""
    return run(config, tmp_path / "expected").folder.storage.root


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


@cache
def shared_loader(search_path):
    from botocore.loaders import create_loader

    return create_loader(search_path)


@pytest.fixture(scope="session")
def s3_server():
    with S3Server() as server:
        yield server


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The URL of an empty bucket, which this process and its children can reach."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": s3_server.endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_MAX_ATTEMPTS": "1",  # botocore's retries would only sleep
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    # Each new client would read botocore's description of S3 again, which is most of its cost.
    monkeypatch.setattr("botocore.session.create_loader", shared_loader)
    s3_server.start_afresh()
    return s3_server.url


@pytest.fixture
def s3(s3_server, bucket):
    """The server of `bucket`, for a test that makes it fail."""
    return s3_server


@pytest.fixture
def short_outages(monkeypatch):
    """Try again at once, where a real run would pause."""
    monkeypatch.setattr("bogglelab.runner.dispatch._LONGEST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr("bogglelab.runner.dispatch._POLL_SECONDS", 0.01)
