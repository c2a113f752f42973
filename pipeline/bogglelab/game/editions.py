"""The dice of real editions.

These are players' transcriptions, compared across the GitHub projects rgamble/WGS and
pillowfication/pf-boggle. Sources disagree on one die of `big`. The Czech, Italian and Spanish
dice are from pf-boggle alone.
"""

import re
from dataclasses import dataclass

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.sources import Die


@dataclass(frozen=True)
class Edition:
    """A published set of dice, with the rules that come in its box."""

    title: str
    min_length: int
    scoring: str
    faces: str
    language: str = "English"
    alphabet: Alphabet = Alphabet()  # noqa: RUF009 (it is frozen)

    @property
    def dice(self) -> tuple[Die, ...]:
        """As printed: `Alphabet.tile` has still to decide what a lone Q is."""
        return tuple(tuple(re.findall(".[a-z]*", die)) for die in self.faces.split())


EDITIONS = {
    "new": Edition(
        title="Boggle, 1987 on",
        min_length=3,
        scoring="standard",
        faces="AAEEGN ABBJOO ACHOPS AFFKPS AOOTTW CIMOTU DEILRX DELRVY DISTTY EEGHNW EEINSU "
        "EHRTVW EIOSST ELRTTY HIMNQuU HLNNRZ",
    ),
    "classic": Edition(
        title="Boggle, before 1987",
        min_length=3,
        scoring="standard",
        faces="AACIOT ABILTY ABJMOQu ACDEMP ACELRS ADENVZ AHMORS BIFORX DENOSW DKNOTU "
        "EEFHIY EGKLUY EGINTV EHINPS ELPSTU GILRUW",
    ),
    "big": Edition(
        title="Big Boggle, 1979",
        min_length=4,
        scoring="standard",
        faces="AAAFRS AAEEEE AAFIRS ADENNN AEEEEM AEEGMU AEGMNN AFIRSY BJKQuXZ CCENST "
        "CEIILT CEILPT CEIPST DDHNOT DHHLOR DHLNOR DHLNOR EIIITT EMOTTT ENSSSU FIPRSY "
        "GORRVW IPRRRY NOOTUW OOOTTU",
    ),
    "master": Edition(
        title="Boggle Master and Deluxe",
        min_length=4,
        scoring="standard",
        faces="AAAFRS AAEEEE AAFIRS ADENNN AEEEEM AEEGMU AEGMNN AFIRSY BJKQuXZ CCNSTW "
        "CEIILT CEILPT CEIPST DDLNOR DHHLOR DHHNOT DHLNOR EIIITT EMOTTT ENSSSU FIPRSY "
        "GORRVW HIPRRY NOOTUW OOOTTU",
    ),
    "super-big": Edition(
        title="Super Big Boggle",
        min_length=4,
        scoring="super-big",
        faces="AAAFRS AAEEEE AAEEOO AAFIRS ABDEIO ADENNN AEEEEM AEEGMU AEGMNN AEILMN AEINOU "
        "AFIRSY AnErHeInQuTh BBJKXZ CCENST CDDLNN CEIITT CEIPST CFGNUY DDHNOT DHHLOR "
        "DHHNOW DHLNOR EHILRS EIILST EILPST EIO### EMOTTT ENSSSU GORRVW HIRSTV HOPRST "
        "IPRSYY JKQuWXZ NOOTUW OOOTTU",
    ),
    "french": Edition(
        title="French Boggle",
        min_length=3,
        scoring="standard",
        faces="AAEIOT ABILRT ABJMOQ ACDEMP ACELRS ADENVZ AFIORX AIMORS DENOST EEFHIS EGINTV "
        "EGLNUY EHINRS EILRUW EKNOTU ELPSTU",
        language="French",
    ),
    "czech": Edition(
        title="Czech Boggle",
        min_length=3,
        scoring="standard",
        faces="AADILM ACLNOR ABEOTU AEEKPR AEMOSU AGIKRS BCEPST CDIUVW DEILTZ EEJKSY EINOQV "
        "FKNVYZ HIOPRX ChLNSUV IJMOTY NOORTZ",
        language="Czech",
        alphabet=Alphabet(
            "cs", spell=tuple(zip("ÁÉÍÓÚÝČĎĚŇŘŠŤŮŽ", "AEIOUYCDENRSTUZ", strict=True))
        ),
    ),
    "italian": Edition(
        title="Italian Boggle, 5×5",
        min_length=4,
        scoring="standard",
        faces="AAEIOT ABCIMO ABFQSZ ABILRT ABMOOQ ACDEMP ACELRS ACFIOR ACGIPT ACGPSV ADENVZ "
        "AFGIPR AIMORS BEFLNO CDILMO CENOTU CILMOR DENOST DIMOTV EEFHIS EGINTV EGLNOU EHINRS "
        "EILORU ELPSTU",
        language="Italian",
        alphabet=Alphabet("it"),
    ),
    "spanish": Edition(
        title="Spanish Boggle, 5×5",
        min_length=4,
        scoring="standard",
        faces="AAAFRS AADIRS AAEEEH ACEILT ADENNN AEEEEM AEEMOU AEGMNN AEIITT AFIRSU BJLQXZ "
        "CCNÑST CEILPT CEIPST CGORRV DDLNOR DEHLOR DHHNOT DHLNOR EMOTTT ENSSSU FIPRSY HIPRRY "
        "NÑOOTU OOOTTU",
        language="Spanish",
        alphabet=Alphabet("es"),
    ),
}
