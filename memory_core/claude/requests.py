"""Knowing a plain request to remember or forget. One in other words still reaches the judge."""

import re

# An order, not a mention: "I remember that" and "do you remember" ask for nothing.
_ORDER = r"""
    (?: ^ | [.!?;:,\n—–-]\s{0,8} | \b(?:please|pls|also|and|so|just|now|ok|okay)\s
      | \b(?:can|could|would|will)\syou\s | \b(?:want|like|need)\syou\sto\s
    ) \W{0,3}
"""
_REMEMBER = re.compile(
    _ORDER
    + r"""
    (?: remember\b(?!\s(?:when|how|what|why|where)\b) | memori[sz]e\b | (?:don['’]?t|do\snot|never)\sforget\b
      | keep\s(?:this\s|that\s)?in\smind\b | make\sa\snote\b | note\s(?:this|that)\sdown | update\syour\smemory
      | (?:save|add|put|store|write)\b[^.\n]{0,40}\b(?:to|(?:in|into)\syour|to\syour)\smemory\b
      | merke?\sdir | recuerda\b | retiens\b | souviens-toi | запомни
    )
    | 记住 | 記住 | 记一下 | 覚えて(?:おいて|て|ください)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FORGET = re.compile(
    _ORDER
    + r"""
    (?: forget\b | stop\sremembering
      | (?:remove|delete|drop|erase)\b[^.\n]{0,60}\b(?:from\s(?:your\s)?|that\s|this\s|the\s|your\s)memory
        (?=\s*(?:$|[.,!]|about|of\b|that\b|please))
      | vergiss\b | olvida\b | oublie\b | забудь
    )
    | (?<![别不要])(?:忘掉|忘记|忘了它) | 忘れて
    """,
    re.IGNORECASE | re.VERBOSE,
)


def asks_to_remember(typed: str) -> bool:
    return _REMEMBER.search(typed) is not None


def asks_to_forget(typed: str) -> bool:
    return _FORGET.search(typed) is not None
