"""A run's settings in full, as the report lists them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bogglelab.analysis.outcome import Outcome


class Setting(NamedTuple):
    key: str
    values: dict[str, list[Outcome]]  # each value, and the variants that have it


def settings_of(outcomes: Sequence[Outcome]) -> list[Setting]:
    settings: dict[str, Setting] = {}
    for section in ("boards", "rules"):
        for outcome in outcomes:
            for name, value in outcome.entry.settings[section].items():
                if value not in (None, ""):
                    key = f"{section}.{name}"
                    setting = settings.setdefault(key, Setting(key, {}))
                    setting.values.setdefault(_text(name, value), []).append(outcome)
    return list(settings.values())


def _text(name: str, value: Any) -> str:
    match name:
        case "count":
            return f"{value:,}"
        case "dice":
            return f"{value['name']}: {' '.join(die.replace(' ', '') for die in value['faces'])}"
        case "letters":
            return f"{value['name']}: {_table(value['weights'])}"
        case "bag":
            return _table(value["counts"])
        case "file":
            return f"{value['name']}: {value['boards']:,} boards, hash {value['digest'][:12]}"
        case "dictionary":
            return f"{value['name']}: {value['words']:,} words, hash {value['sha256'][:12]}"
    if isinstance(value, dict):
        return _table(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _table(amounts: dict[str, float]) -> str:
    return ", ".join(f"{key}={amount:.10g}" for key, amount in amounts.items())
