import os
import subprocess
import sys
import uuid

import pytest
import s3fs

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
def long_config(tmp_path_factory):
    """An experiment that lasts long enough to be disturbed."""
    path = tmp_path_factory.mktemp("inputs") / "long.toml"
    path.write_text(
        """
        boards = {count = 500_000, seed = 3}
        rules = {dictionary = "us"}
        output = {shard_size = 25_000}
        sweep = {"boards.dice" = ["new", "classic"]}
        """
    )
    return path


@pytest.fixture(scope="session")
def undisturbed(long_config, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    run(long_config, folder, {"output.shard_size": 333_333})
    return folder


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
    s3fs.S3FileSystem(skip_instance_cache=True).mkdir(name)
    return f"s3://{name}"
