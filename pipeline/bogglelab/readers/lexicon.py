"""What the packages of the extra `words` know of a language: frequencies and base forms."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet

_CODES = {"no": "nb"}  # both packages file Norwegian as Bokmål


class Lexicon:
    """Looks up folded words. Each package's data is read once, and only if it is needed."""

    def __init__(self, alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self._code = _CODES.get(alphabet.language, alphabet.language)
        self._is_inflected: dict[str, bool] = {}

    def zipf(self, words: Sequence[str]) -> NDArray[np.float64]:
        """Return log₁₀ of each word's uses in a billion words, to two decimals, or else 0."""
        uses = np.array([self._uses.get(word, 1.0) for word in words], np.float64)
        return np.log10(uses).round(2)

    def inflected(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """Say for each word whether it is a form of another, however its accents are placed."""
        if new := [word for word in words if word not in self._is_inflected]:
            self._find_inflections(new)
        return np.array([self._is_inflected[word] for word in words], np.bool_)

    @cached_property
    def _uses(self) -> dict[str, float]:
        wordfreq = _package("wordfreq", "zipf")
        files = wordfreq.available_languages()
        self._require_language(files, "wordfreq", "zipf")
        uses: dict[str, float] = defaultdict(float)
        # Its own lookups would keep the list in memory for good. Band n is n centibels below 1.
        for band, spellings in enumerate(wordfreq.read_cBpack(files[self._code])):
            in_a_billion = math.pow(10, 9 - band / 100)
            for word in map(self._alphabet.fold, spellings):
                uses[word] += in_a_billion
        return uses

    def _find_inflections(self, words: Sequence[str]) -> None:
        simplemma, fold = _package("simplemma", "inflected"), self._alphabet.fold
        strategies = simplemma.strategies
        supported = strategies.dictionaries.dictionary_factory.SUPPORTED_LANGUAGES
        self._require_language(supported, "simplemma", "inflected")
        dictionaries = strategies.DefaultDictionaryFactory()
        strategy = strategies.DefaultStrategy(dictionary_factory=dictionaries)
        lemmatize = simplemma.Lemmatizer(lemmatization_strategy=strategy).lemmatize

        # Folding took the accents and the case that it needs, so its own spellings stand in.
        spellings: dict[str, list[str]] = defaultdict(list)
        wanted = set(words)
        for spelling in dictionaries.get_dictionary(self._code):
            is_name = spelling != spelling.lower() and self._code != "de"
            if not is_name and (word := fold(spelling)) in wanted:
                spellings[word].append(spelling)
        for word in words:
            self._is_inflected[word] = all(
                fold(lemmatize(spelling, self._code)) != fold(spelling)
                for spelling in spellings.get(word) or [word.lower()]
            )

    def _require_language(self, known: Collection[str], package: str, name: str) -> None:
        if self._code not in known:
            raise InputError(
                f'{package} lacks the language "{self._alphabet.language}", so {name} is unknown. '
                f"Give your word list a column headed {name}."
            )


def _package(package: str, name: str) -> Any:
    try:
        return import_module(package)
    except ImportError:
        raise InputError(
            f"{name} needs the extra `words`. Install it with: pip install wordfreq simplemma"
        ) from None
