"""What a word is: a character range of a post's untouched text."""

from dataclasses import dataclass

import regex

from tse.errors import InputError
from tse.text.emoji import APOSTROPHES, EMOTICON, SHORTCODE
from tse.text.markup import has_markup, without_markup

# A span table grows with the square of the words, so longer posts are read in windows.
WINDOW_WORDS = 128
MAX_CHARACTERS = 25_000

# Links and mentions are not words, so adding one to a post changes no answer.
_ADDRESS = r"(?i:https?://|www\.)\S+|(?<!\w)@\w+"
_ENTITY = r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});"
# Asterisks stand for censored letters. Marks and joiners can only continue a word.
_LETTER = rf"\p{{L}}\p{{N}}_*{APOSTROPHES}"
_LETTERS = rf"#?[{_LETTER}][{_LETTER}\p{{Mn}}\p{{Mc}}]*"
_LETTERS += rf"(?:&(?:#0?39|#x27|#8217|apos|rsquo);[{_LETTER}]*)*"
# Any other character stands alone, with its modifiers if it is an emoji.
_MARK = r"(?=[^\s\x1c-\x1f])(?:\p{Extended_Pictographic}\p{Grapheme_Extend}*\p{EMod}?"
_MARK += r"(?:\u200d\p{Extended_Pictographic}\p{EMod}?\p{Grapheme_Extend}*)*|\p{RI}{2}|.)"
_SYMBOL = rf"(?<![0-9]){SHORTCODE}|(?:{EMOTICON})(?!\w)|{_ENTITY}"
_COMMON = r"(?![wW]{3}\.)[A-Za-z]++(?=[ ,.!?…])|[,.!?…]"  # which the rest would find more slowly
WORD = regex.compile(
    rf"(?=\S)(?|({_COMMON})|(?:{_ADDRESS})(*SKIP)(*FAIL)|({_LETTERS}|{_SYMBOL}|{_MARK}))"
)
_ANY_ADDRESS = regex.compile(f"({_ADDRESS})")


@dataclass(slots=True)
class Tweet:
    """One post and its words. `text[starts[i]:ends[i]]` is `words[i]`, but for any markup."""

    text: str
    words: list[str]
    starts: list[int]
    ends: list[int]
    gaps: list[int]  # how many spaces, up to two, come just before each word; one for the first

    def __len__(self) -> int:
        return len(self.words)


def split_words(text: str) -> list[str]:
    """A text's words, where their places don't matter."""
    if has_markup(text):
        text = without_markup(text)[0]
    # Not `findall`, which gives tuples for this pattern in some versions of regex.
    return WORD.split(text, concurrent=False)[1::2] or _ANY_ADDRESS.findall(text)


def check_length(text: str, source: object, number: object, unit: str = "line") -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{source}, {unit} {number} has {len(text):,} characters. "
            f"The limit is {MAX_CHARACTERS:,}."
        )
