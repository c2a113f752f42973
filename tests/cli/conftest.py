import pytest
from typer.testing import CliRunner

from bogglelab.cli.app import build_app


@pytest.fixture(scope="session")
def cli():
    """Run the command in this process: `cli("solve", "CA/TS")` has exit_code, stdout and stderr."""
    app = build_app()

    def invoke(*arguments, input=None):
        return CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)

    return invoke
