"""How a language turns typed text into the letters of words and the tiles of boards."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

from bogglelab.errors import InputError
from bogglelab.game.languages import HEBREW_FINAL_FORMS, LANGUAGES
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.messages import quote_value

BLOCKED = "#"
BLANK = "?"
MAX_TILE_LETTERS = 4
MAX_TILE_CHOICES = 8

_NOTATION = (
    'Write "/" between rows, "?" for a blank, "#" for a hole, and a long tile with one capital, '
    "as in CA?/#ThE"
)

# Unicode has no decomposition for these.
_PLAIN_SPELLINGS = {"Æ": "AE", "Œ": "OE", "ẞ": "SS", "Ø": "O", "Ł": "L", "Đ": "D", "ʼ": "'"}
_TURKISH_CAPITALS = {"i": "İ", "î": "İ", "Î": "İ"}
_TURKISH_SMALLS = str.maketrans("Iİ", "ıi")


def continues_tile(sign: str) -> bool:
    """Say whether a sign continues a stored tile. Small letters do, except for ß."""
    return sign.islower() and sign != "ß"


@dataclass(frozen=True)
class Alphabet:
    """Words are written in capitals (`QUIT`), and tiles with one capital (`Qu`).

    Other tiles are the hole `#`, the blank `?`, and either/or tiles such as `(I|S)`.
    `spell` pairs a letter with the letters to write in its place, such as `("Ä", "AE")`.
    """

    language: str = "en"
    keep_letters: str = ""
    q_is_qu: bool = True
    spell: tuple[tuple[str, str], ...] = ()

    @cached_property
    def letters(self) -> str:
        kept = map(
            self._capital, filter(str.isalpha, unicodedata.normalize("NFC", self.keep_letters))
        )
        letters = dict.fromkeys([*LANGUAGES[self.language].letters, *"".join(kept)])
        return "".join(letter for letter in letters if letter not in self._respelled)

    @cached_property
    def encodings(self) -> tuple[str, ...]:
        """The code pages that a file may be in: the language's, if they hold the kept letters."""
        for language in LANGUAGES[self.language], *LANGUAGES.values():
            if found := tuple(e for e in language.encodings if _holds(e, self.letters)):
                return found
        return LANGUAGES[self.language].encodings

    def foreign(self, text: str) -> str:
        """List the letters of `text` that `fold` changes although the language lacks them."""
        own = self.letters + LANGUAGES[self.language].folded + "".join(self._respelled)
        signs = {self._capital(sign) for sign in set(text) if sign.isalpha()} - set(own)
        return "".join(sorted(s for s in signs if len(s) == 1 and self.fold(s) != s))

    def fold(self, text: str) -> str:
        """Capitalise, and drop the accents that the language ignores. Other signs stay."""
        if text.isascii() and self.language != "tr" and not self.spell:
            return text.upper()
        text = unicodedata.normalize("NFC", text)
        # On a whole word list, a few replacements are several times as quick as `translate`.
        for sign in set(text):
            if (folded := self._folds(sign)) != sign.upper():
                text = text.replace(sign, folded)
        return text.upper()

    def tile(self, text: str) -> str:
        """The tile that `text` names, in any case. Raises ValueError if it names none."""
        if text in (BLOCKED, BLANK):
            return text
        if not (text.startswith("(") and text.endswith(")") and "|" in text):
            return self._letter_tile(text)
        choices = sorted({self._letter_tile(choice.strip()) for choice in text[1:-1].split("|")})
        if len(choices) > MAX_TILE_CHOICES:
            raise ValueError(f"an either/or tile has at most {MAX_TILE_CHOICES} choices")
        return f"({'|'.join(choices)})" if len(choices) > 1 else choices[0]

    def typed_word(self, typed: object) -> str:
        """Fold one word as a user typed it. Refuse anything but 1 to 255 letters."""
        word = self.fold(typed.strip()) if isinstance(typed, str) else ""
        if not word.isalpha() or len(word) > MAX_WORD_LETTERS:
            raise InputError(
                f"{quote_value(typed)} is not a word. "
                f"Give each word on its own, in 1 to {MAX_WORD_LETTERS} letters."
            )
        return word

    def spellings(self, tile: str) -> tuple[str, ...]:
        """The letters that a stored tile may add to a word: `(I|Qu)` gives `I` and `QU`."""
        if tile == BLOCKED:
            return ()
        if tile == BLANK:
            return tuple(self.letters)
        return tuple(map(self.fold, tile.strip("()").split("|")))

    def _letter_tile(self, text: str) -> str:
        letters = self.fold(text)
        if not letters.isalpha():
            stranger = next((sign for sign in letters if not sign.isalpha()), text[:1])
            shown = stranger if stranger.isprintable() else ascii(stranger)[1:-1]
            raise ValueError(
                f'"{shown}" is not a letter. {_NOTATION}' if text else "a tile is empty"
            )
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
        if capital in self._respelled:
            return self._respelled[capital]
        if sign == "·" and self.language == "ca":  # the dot of L·L counts as an accent
            return ""
        if sign in HEBREW_FINAL_FORMS and self.language == "he" and sign not in self.letters:
            return HEBREW_FINAL_FORMS[sign]
        if capital in self.letters or unicodedata.category(sign)[0] not in "LM":
            return capital
        parts = unicodedata.normalize("NFKD", capital).upper()
        bare = (part for part in parts if not unicodedata.combining(part))
        plain = unicodedata.normalize("NFC", "".join(_PLAIN_SPELLINGS.get(p, p) for p in bare))
        plain = plain.replace("·", "")  # of Ŀ
        return "".join(self._respelled.get(letter, letter) for letter in plain)

    @cached_property
    def _respelled(self) -> dict[str, str]:
        unspelled = replace(self, spell=())
        return {
            self._capital(unicodedata.normalize("NFC", letter)): unspelled.fold(spelling)
            for letter, spelling in self.spell
        }

    @cached_property
    def _folds(self) -> Callable[[str], str]:
        return cache(self._fold_sign)

    def __reduce__(self) -> tuple[type["Alphabet"], tuple[object, ...]]:
        return type(self), (self.language, self.keep_letters, self.q_is_qu, self.spell)


class UnsetAlphabet(Alphabet):
    """English for want of a `language`. It reads users' files, and merges no letter unasked."""

    def tile(self, text: str) -> str:
        tile = super().tile(text)
        if not text.isascii() and (letters := self.foreign(unicodedata.normalize("NFC", text))):
            raise ValueError(
                f"{letters[0]} would become {self.fold(letters[0])}. Set rules.language to keep "
                'such letters, or to "en" to merge them'
            )
        return tile


def _holds(encoding: str, letters: str) -> bool:
    return len(letters.encode(encoding, "ignore")) == len(letters)
