"""The example configs that `init` offers."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bogglelab.values import choice


def _folder() -> Path:
    """Find the examples: inside an installed package, or else in the checkout's `configs`."""
    package = Path(__file__).parents[1]
    installed = package / "data" / "examples"
    return installed if installed.is_dir() else package.parents[1] / "configs"


class Example(NamedTuple):
    """A config, whose first line is a comment that says what it asks."""

    name: str
    description: str
    config: str

    def to_json(self) -> dict[str, str]:
        return self._asdict()

    def rows(self) -> list[dict[str, str]]:
        return [self._asdict()]


@dataclass(frozen=True)
class Examples:
    """Every example, with the simplest first."""

    examples: list[Example]

    @classmethod
    def read(cls) -> "Examples":
        examples = []
        for path in sorted(
            _folder().glob("*.toml"), key=lambda path: (path.stem != "dice", path.stem)
        ):
            text = path.read_text(encoding="utf-8")
            examples.append(Example(path.stem, text.partition("\n")[0].removeprefix("# "), text))
        return cls(examples)

    def named(self, name: str) -> Example:
        by_name = {example.name: example for example in self.examples}
        return by_name[choice(name.removesuffix(".toml"), by_name)]

    def to_json(self) -> list[dict[str, str]]:
        return [example.to_json() for example in self.examples]

    def rows(self) -> list[dict[str, str]]:
        return [
            {"name": name, "description": description} for name, description, _ in self.examples
        ]
