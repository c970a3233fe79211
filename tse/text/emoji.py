"""Emoji and emoticons as plain words, so that a model trained without them still knows them."""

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
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")
_EYES = "[:;=][-']?"
_EMOTICONS = {
    "wink": r";-?[)\]]+",
    "happy": rf"{_EYES}[)\]]+|\(-?:|\^_*\^",
    "sad": rf"{_EYES}[(\[]+|\)-?:",
    "yay": rf"{_EYES}D",
    "hehe": rf"{_EYES}[Pp]",
    "confused": rf"{_EYES}[/Ss]",
    "whoa": rf"{_EYES}[Oo]",
    "annoyed": "-_+-",
    "love": "<3+",
    "heartbroken": "</3+",
}
_EMOTICON = regex.compile("|".join(f"(?P<{name}>{face})" for name, face in _EMOTICONS.items()))


def meaning(word: str) -> str | None:
    """An emoticon or emoji in words. An emoji with no clear feeling is read by its name."""
    if face := _EMOTICON.fullmatch(word):
        return face.lastgroup
    parts = _EMOJI.findall(word)
    if parts and parts[0] in _MEANINGS:
        return _MEANINGS[parts[0]]
    return " ".join(unicodedata.name(part, "emoji") for part in parts).lower() or None
