"""Knowing a request to remember or forget.

Only an unmistakable one skips the judge and the daily cap, so these patterns err towards no. Any other prompt goes
to the judge, who knows every language.
"""

import re

from memory_core.base.patterns import regex

# A prompt that holds one of these in lower case may be a request, and is put on disk before Claude answers it.
WORDS = (
    *("forget", "unlearn", "vergiss", "vergess", "oubli", "olvid", "esque", "dimentic", "vergeet", "glöm", "glem"),
    *("zapomn", "zapomeň", "unut", "забуд", "забыв", "lupakan", "quên", "भूल", "انسى", "忘", "잊"),
    *("remember", "memor", "in mind", "make a note", "take note", "note that", "note this", "from now on"),
    *("next time", "in future", "the future", "going forward", "future session", "future conversation"),
    *("merk dir", "merke dir", "merken", "gedächtnis", "ab jetzt", "souviens", "souvenez", "retiens", "retenez"),
    *("rappelle", "mémo", "désormais", "recuerd", "recordar", "acuérdate", "de ahora en", "lembr", "memór"),
    *("ricord", "onthoud", "kom ihåg", "husk", "muista", "pamięt", "pamatuj", "hatırla", "aklında"),
    *("запомн", "помни", "памят", "запам", "пам'ят", "ingat", "nhớ", "याद", "تذكر", "זכור", "จำไว้"),
    *("记住", "記住", "记得", "記得", "记一下", "记下", "记忆", "記憶", "以后", "以後", "覚え", "기억"),
)

# An order opens its sentence, after at most a few words of politeness.
_OPENING = r"""
    (?: \A | (?<=[.!?;\n。！？]) )[ \t]{0,8}
    (?: (?:please|pls|also|and|oh|ok|okay|so|now|btw|thanks|claude|one\smore\sthing|by\sthe\sway)[,:]?\s{1,3} ){0,4}
"""
_COLON = r"\s{0,2}(?:[:：—–]|-\s)"
_LATER = r"for\s(?:the\s|all\s)?(?:future|later|next\stime)\b"
_CAN_YOU = r"(?:(?:can|could|would|will)\syou\s(?:please\s)?|i\s(?:want|need)\syou\sto\s)"
_NO_QUESTION = r"(?![^.!\n]{0,300}\?)"
# "that" opens a statement, and does not point at a thing, as it does in "remember that bug we had".
_STATEMENT = r"""
    (?: (?:i|we|you|the|my|our|all|every|this|it|there|they)\b
      | (?:(?!(?:i|we|you|from|where|when)\b)\S{1,40}\s){1,3}
        (?:is|are|has|have|must|needs?|runs?|uses?|lives?|goes|owns|prefers?|always|never)\b
    )
"""
_REMEMBER = rf"""
    {_OPENING}
    (?: (?:remember|memori[sz]e)
        (?: {_COLON} | \s{_LATER} | \sthat\s{_NO_QUESTION}{_STATEMENT}
          | \s(?:this|that|the\sfollowing)(?:{_COLON} | \s{_LATER} | ,?\splease | [.!](?!\w) | \s*\Z)
        )
      | {_CAN_YOU}remember\s(?:that\s(?:i|we|my|our)\b | this(?:{_COLON}|\s{_LATER}))
      | {_CAN_YOU}?
        (?: (?:save|add|commit)\s(?:(?:this|that|it|the\sfollowing)\s)?to\smemory(?:{_COLON}|\sthat\b|[.!]?\s*\Z)
          | (?:save|add|commit|store|put|write|note|keep)\s(?:(?:this|that|it|the\sfollowing)\s)?
            (?:to|in|into)\syour\smemory(?:{_COLON}|\sthat\b|[.,!?]|\s*\Z)
          | update\syour\smemory(?:{_COLON}|[.,!]|\s(?:that|about|with|to\ssay)\b)
        )
      | (?:请|請)(?:你)?(?:记住|記住)(?![我密]) | (?:记住|記住)(?:这一?[个点条])?{_COLON}
      | (?:merke?\sdir(?:\sbitte)?(?:\sdas)? | recuerda\sesto | retiens\s(?:ceci|ça) | запомни(?:\sэто)?){_COLON}
      | запомни(?:,\sчто\b|\sэто[.!]?\s*\Z)
    )
"""
_FORGET = rf"""
    {_OPENING}{_CAN_YOU}?
    (?: forget\sthis{_COLON}
      | forget\sthat\s(?:i|we|my|our)\b
      | forget\s(?:what|everything)\s(?:i\stold\syou|you\s(?:know|saved|remember|noted))\sabout\b
      | forget\s(?:the|that|this|my|your)\s(?:\S{{1,40}}\s){{0,3}}(?:memory|preference|rule)(?:\sabout\b|[.!]?\s*\Z)
      | stop\sremembering\sthat\b
      | (?:forget|remove|delete|erase|drop)\s[^.\n]{{0,80}}\bfrom\syour\smemory(?:{_COLON}|[.,!?]|\s*\Z|\sthat\b)
      | (?:remove|delete|erase)\s(?:the|that|this|your)\s(?:saved\s)?memory\s(?:about|that\ssays|saying)\b
    )
"""
_FLAGS = re.IGNORECASE | re.VERBOSE
# Code, quotations and quoted mail are someone else's words.
_QUOTED = regex(r"(?s:```.*?(?:```|\Z))|(?m:^[ \t]*>.*)|\"[^\"\n]*\"|“[^”\n]*”|`[^`\n]*`")
# So may be whatever follows a line that ends in a colon, such as "Translate this:".
_INTRODUCED = regex(r"(?s)(?<=[:：])[ \t\r]*\n.*")


def may_be_request(typed: str) -> bool:
    lowered = typed.lower()
    return any(word in lowered for word in WORDS)


def asks_to_remember(typed: str) -> bool:
    return _is_ordered(_REMEMBER, typed)


def asks_to_forget(typed: str) -> bool:
    return _is_ordered(_FORGET, typed)


def _is_ordered(pattern: str, typed: str) -> bool:
    # The patterns are compiled on first use, which most turns never come to.
    if not may_be_request(typed):
        return False
    own_words = _INTRODUCED.sub("", _QUOTED.sub("…", typed))
    return re.search(pattern, own_words, _FLAGS) is not None
