"""How a language turns typed text into the letters of words and the tiles of boards."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

BLOCKED = "#"
MAX_TILE_LETTERS = 4

_LATIN = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
LANGUAGES = {
    "en": _LATIN,
    "fr": _LATIN,
    "de": _LATIN + "ÄÖÜ",
    "es": _LATIN + "Ñ",
    "tr": "ABCÇDEFGĞHIİJKLMNOÖPRSŞTUÜVYZ",
    "ru": "АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ",  # word games write Ё as Е
}

# Unicode has no decomposition for these.
_PLAIN_SPELLINGS = {"Æ": "AE", "Œ": "OE", "ẞ": "SS", "Ø": "O", "Ł": "L", "Đ": "D", "ʼ": "'"}
_TURKISH_CAPITALS = {"i": "İ", "î": "İ", "Î": "İ"}
_TURKISH_SMALLS = str.maketrans("Iİ", "ıi")


def continues_tile(sign: str) -> bool:
    """In stored text, small letters continue a tile. ß also stands among capitals."""
    return sign.islower() and sign != "ß"


@dataclass(frozen=True)
class Alphabet:
    """Words are written in capitals (`QUIT`), and tiles with one capital (`Qu`)."""

    language: str = "en"
    keep_letters: str = ""
    q_is_qu: bool = True

    @cached_property
    def letters(self) -> str:
        kept = map(
            self._capital, filter(str.isalpha, unicodedata.normalize("NFC", self.keep_letters))
        )
        return "".join(dict.fromkeys([*LANGUAGES[self.language], *"".join(kept)]))

    def fold(self, text: str) -> str:
        """Capitalise, and drop the accents that the language ignores. Other signs stay."""
        if text.isascii() and self.language != "tr":
            return text.upper()
        return unicodedata.normalize("NFC", text).translate(self._folds)

    def tile(self, text: str) -> str:
        """The tile that `text` names, in any case. Raises ValueError if it names none."""
        if text == BLOCKED:
            return BLOCKED
        letters = self.fold(text)
        if not letters.isalpha():
            stranger = next((sign for sign in letters if not sign.isalpha()), text[:1])
            shown = stranger if stranger.isprintable() else ascii(stranger)[1:-1]
            raise ValueError(f'"{shown}" is not a letter' if text else "a tile is empty")
        if len(letters) > MAX_TILE_LETTERS:
            shown = text if len(text) <= 20 else text[:20] + "…"
            raise ValueError(
                f'"{shown}" is too long: a tile has at most {MAX_TILE_LETTERS} letters'
            )
        if letters == "Q" and self.q_is_qu:
            return "Qu"
        rest = letters[1:].translate(_TURKISH_SMALLS) if self.language == "tr" else letters[1:]
        if continues_tile(letters[0]) or not all(map(continues_tile, rest.lower())):
            raise ValueError(f'"{text}" cannot be written as one capital and then small letters')
        return letters[0] + rest.lower()

    def _capital(self, sign: str) -> str:
        if self.language == "tr" and sign in _TURKISH_CAPITALS:
            return _TURKISH_CAPITALS[sign]
        return "ẞ" if sign == "ß" else sign.upper()

    def _fold_sign(self, sign: str) -> str:
        capital = self._capital(sign)
        if capital in self.letters or unicodedata.category(sign)[0] not in "LM":
            return capital
        parts = unicodedata.normalize("NFKD", capital).upper()
        bare = (part for part in parts if not unicodedata.combining(part))
        return unicodedata.normalize("NFC", "".join(_PLAIN_SPELLINGS.get(p, p) for p in bare))

    @cached_property
    def _folds(self) -> "_Translation":
        return _Translation(self._fold_sign)

    def __reduce__(self) -> tuple[type["Alphabet"], tuple[str, str, bool]]:
        return Alphabet, (self.language, self.keep_letters, self.q_is_qu)


class _Translation(dict[int, str]):
    """A table for `str.translate` that fills itself as new characters turn up."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code_point: int) -> str:
        self[code_point] = self._translate(chr(code_point))
        return self[code_point]
