"""Whether the letters of a word list fit its language.

The check comes before accents are dropped, since a file that was read in the wrong code page, or
under the wrong language, would otherwise fold into other words.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import filterfalse

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet, UnsetAlphabet
from bogglelab.game.languages import languages_with
from bogglelab.game.words import WordList
from bogglelab.messages import excerpt

_SAMPLE = 2000
_LOAN_WORDS = 0.02  # the share of a list that may have letters of other languages
_FOREIGN_NAMES = 0.25  # likewise for Capitalised entries, as in a list of cities
# What the wrong code page leaves in words, as in "fÃªte", "cafŽ" and "pi³ka".
_GARBLED = re.compile(r"[ÂÃ][^\0-\x7f]|[a-z]{2}[À-ÖØ-ÞŒŠŽŸ]|[a-z][¡-§©ª¬®¯±-³¶¹-¿†‡‰‹›‚ƒˆ˜][a-z]")
_PUNCTUATION = "’‘ʼ“”«»–—…·\xa0"


def garbled_word(text: str) -> re.Match[str] | None:
    """Find a sign that text was decoded with the wrong code page."""
    # KOI8 read as Windows-1251 is all Cyrillic letters, but its common А and И become Б and Й.
    if sum(map(text.count, "бйБЙ")) > 2 * sum(map(text.count, "аиАИ")) + 1:
        return re.search(r"\w{0,20}[бйБЙ]\w{0,20}", text)
    return _GARBLED.search(text)


def require_fit(
    entries: Sequence[str], alphabet: Alphabet, name: str, english: Callable[[], WordList]
) -> None:
    """Refuse a list that is plainly in another language, or in another code page."""
    sample = entries[:: len(entries) // _SAMPLE + 1]
    misfits = [each for each in filterfalse(str.isascii, sample) if _is_misfit(each, alphabet)]
    if misfits and isinstance(alphabet, UnsetAlphabet):
        loan_words = set(english().words)
        misfits = [entry for entry in misfits if alphabet.fold(entry) not in loan_words]
    names = [entry for entry in misfits if entry.istitle()]
    if len(names) <= max(2, _FOREIGN_NAMES * len(sample)):
        misfits = list(filterfalse(str.istitle, misfits))
    is_many = len(misfits) > max(1, _LOAN_WORDS * len(sample)) or 4 * len(misfits) > len(sample)

    if not is_many:  # a list in A to Z is no more Russian than a Russian one is English
        misfits = [each for each in sample if each.isascii() and each.isalpha()]
        misfits = [each for each in misfits if set(alphabet.letters).isdisjoint(each.upper())]
        is_many = 2 * len(misfits) > len(sample)
    if is_many:
        raise InputError(_explanation(name, misfits, alphabet))


def _is_misfit(entry: str, alphabet: Alphabet) -> bool:
    if any(sign.isascii() and not sign.isalpha() for sign in entry) or not _has_letter(entry):
        return False  # it is a phrase or a code, which is skipped in any case
    signs = set(unicodedata.normalize("NFC", entry)) - set(_PUNCTUATION)
    if any(alphabet.fold(sign).strip(alphabet.letters) for sign in signs if not sign.isascii()):
        return True
    merges_on_purpose = alphabet.language == "en" and not isinstance(alphabet, UnsetAlphabet)
    return bool(alphabet.foreign(entry)) and not merges_on_purpose


def _has_letter(entry: str) -> bool:
    return any(map(str.isalpha, entry))


def _explanation(name: str, misfits: Sequence[str], alphabet: Alphabet) -> str:
    unknown = {sign for sign in "".join(misfits).upper() if sign.isalpha() and not sign.isascii()}
    fitting = languages_with("".join(unknown))[:3] if unknown else []
    perhaps = f" (perhaps {' or '.join(map(excerpt, fitting))})" if fitting else ""
    examples = " and ".join(map(excerpt, misfits[:2]))
    merging = ""
    if isinstance(alphabet, UnsetAlphabet):
        merging = ' language = "en" drops the accents on purpose.'
    return (
        f'{name}: words such as {examples} do not fit the language "{alphabet.language}". '
        f"Set rules.language{perhaps}; or rules.encoding, if they look garbled; or rules.spell or "
        f"rules.keep_letters, to say what their letters are.{merging}"
    )
