"""Emoji and emoticons as plain words, so that a model trained without them still knows them."""

import re
import unicodedata

import regex

# Unicode's names hide the feeling: 😡 is "pouting face" and 💯 "hundred points symbol".
_FEELINGS = {
    "happy": "😀😃😄😁😊☺🙂😸😺🤗😇😌",
    "love": "❤♥❣💕💖💗💓💞💘💝💙💚💛💜🧡🤍🤎🩷🩵😍🥰😻🫶💑🤟",
    "kisses": "😘😗😙😚💋😽",
    "haha": "😂🤣😆😹",
    "yay": "🎉🥳🎊🙌🥂💃🕺",
    "great": "👍👌👏💪🏆🥇",
    "awesome": "🤩💯🔥🌟",
    "cool": "😎🤙🤘",
    "yummy": "😋🤤",
    "thanks": "🙏",
    "wink": "😉😏",
    "hehe": "😛😜😝🤪🤭",
    "sad": "😢😭😞😔☹🙁😿😥😓🥺🥀😟",
    "heartbroken": "💔",
    "angry": "😡😠🤬👿😤😾💢",
    "hate": "🖕",
    "terrible": "👎💩",
    "annoyed": "😒🙄😑",
    "ugh": "😩😫😖😣🤦",
    "disgusting": "🤮🤢",
    "scared": "😨😰😱😧😦",
    "sick": "🤒🤕🤧😷",
    "tired": "😪🥱",
    "confused": "😕🫤",
    "awkward": "😬😳😅",
    "whoa": "😮😯😲🤯",
    "hmm": "🤔🧐🤨😐🤷",
}
_MEANINGS = {emoji: feeling for feeling, each in _FEELINGS.items() for emoji in each}
FEELING_EMOJI = list(_MEANINGS)
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")
APOSTROPHES = "'`’‘´ʼ"
_EYES = f"[:;=][-{APOSTROPHES}]?"
_EMOTICONS = {
    "wink": r";-?(?:\)+|\])",
    "happy": rf"{_EYES}(?:\)+|\])|(?<!\S)\(-?:|\^_*\^",
    "sad": rf"{_EYES}(?:\(+|\[)|(?<!\S)\)-?:",
    "yay": rf"{_EYES}D",
    "hehe": rf"{_EYES}[Pp]",
    "confused": rf"{_EYES}[/Ss]",
    "whoa": rf"{_EYES}[Oo]",
    "annoyed": "-_+-",
    "love": "(?:<|&lt;)3+",
    "heartbroken": "(?:<|&lt;)/3+",
}
# The lookahead spares most marks from trying each face. A straight mouth has no clear feeling.
EMOTICON = rf"(?=[-:;=()^<&])(?:{'|'.join(_EMOTICONS.values())}|{_EYES}\|)"
_FACE = re.compile("|".join(f"(?P<{name}>{face})" for name, face in _EMOTICONS.items()))
# As in :rage:, which is how some platforms and exports write an emoji.
SHORTCODE = r":(?:[a-z][a-zA-Z0-9_-]{1,60}|[+-]1|100):(?::skin-tone-[2-6]:)?"
_SHORTCODE = re.compile(SHORTCODE)


def meaning(word: str) -> str | None:
    """An emoticon or emoji in words. An emoji with no clear feeling is read by its name."""
    if face := _FACE.fullmatch(word):
        return face.lastgroup
    parts = _EMOJI.findall(_emojised(word), concurrent=False)
    if parts and parts[0] in _MEANINGS:
        return _MEANINGS[parts[0]]
    return " ".join(map(_name, parts)) or None


def description(word: str) -> str | None:
    """Like `meaning`, but an emoji keeps its name too: 😭 isn't always sad, nor 🔥 awesome."""
    if face := _FACE.fullmatch(word):
        return face.lastgroup
    if first := _EMOJI.search(_emojised(word), concurrent=False):
        return f"{_MEANINGS.get(first[0], '')} {_name(first[0])}".lstrip()
    return None


def every_emoji() -> list[str]:
    """The pictographs that have a name, those with a clear feeling first."""
    symbols = "".join(map(chr, [*range(0x2000, 0x2C00), *range(0x1F300, 0x1FB00)]))
    named = [each for each in _EMOJI.findall(symbols) if unicodedata.name(each, "")]
    return list(dict.fromkeys([*FEELING_EMOJI, *named]))


def _name(pictograph: str) -> str:
    return unicodedata.name(pictograph, "emoji").lower()


def _emojised(word: str) -> str:
    if not _SHORTCODE.fullmatch(word):
        return word
    import emoji  # its table is slow to load, and few posts need it

    return emoji.emojize(word.partition(":skin-tone-")[0], language="alias")
