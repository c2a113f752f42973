"""Lengths of time as people write them."""

import re

from bogglelab.errors import InputError
from bogglelab.settings.values import shown

_SECONDS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_PERIOD = (
    r"(\d+\.?\d*|\.\d+)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"
)


def seconds(value: object) -> float:
    """Seconds in 90, "8h", "1h30m" or, as Slurm writes them, "8:00:00" and "1-12:00:00"."""
    spelled = str(value).strip().lower()
    total = 0.0
    if clock := re.fullmatch(r"(?:(\d{1,4})-)?(\d{1,6}):([0-5]\d):([0-5]\d)", spelled):
        units = zip(clock.groups("0"), _SECONDS.values(), strict=True)
        total = sum(int(amount) * unit for amount, unit in units)
    else:
        spelled += "s" if re.fullmatch(r"[\d.]+", spelled) else ""
        if len(spelled) < 50 and re.fullmatch(f"(?:{_PERIOD})+", spelled):
            periods = re.findall(_PERIOD, spelled)
            total = sum(float(amount) * _SECONDS[unit[0]] for amount, unit in periods)
    if total <= 0:
        raise InputError(f"{shown(value)} is not a length of time such as 90s, 30m or 1h30m.")
    return total
