"""Words such as "(rest unchanged)", which a model writes in place of text that it should have copied.

A model cannot be asked to own up to these, so here a list of phrases is the right tool.
"""

import re

from memory_core.base.patterns import regex


def _any_of(*patterns: str) -> re.Pattern[str]:
    return regex("|".join(patterns), re.IGNORECASE)


# A placeholder names some part of the text, and says that it stays or is left out.
_THE_REST = (
    r"rest|remainder|remaining|everything else|all else|others?|existing|previous|original|earlier|above|below"
    r"|resto|demás|demais|restantes?|reste|suite|übrigen?|restliche[rns]?|overige?|reszta|pozostał\w+|resten"
    r"|остальн\w+|далее|решта|geri kalan\w*|phần còn lại|sisanya"
)
_OF_THE_TEXT = (
    r"the|of|this|is|are|all|and|as|to|be|here|goes|left|kept|file|note|memory|document|text|contents?|sections?"
    r"|lines?|entries|items?|steps?|rules?|paragraphs?|body|list|table|rows?|details|notes|points|bullets|exactly"
    r"|remains?|stays?|keep|for|el|la|lo|los|le|les|o|il|de|del|du|do|da|der|die|das|des|archivo|fichier|datei|file"
    r"|arquivo|contenido|contenu|inhalt|conteúdo|texto|texte|queda|sigue|permanece|est|bleibt|ist|rimane|resta|è"
    r"|blijft|är|всё|все|текст|часть|файла|остаётся|остается|\d+"
)
_STAYS = (
    r"un(?:changed|modified|touched|altered)|not changed|no changes?|(?:the )?same(?: as (?:before|above))?"
    r"|as (?:before|above|is|it was)|as-is|omitted|elided|truncated|snipped|preserved|retained|continues|brevity"
    r"|sin cambios|sin modificar|igual|omitido|inchangée?s?|identique|sans changements?|omis|unverändert|wie bisher"
    r"|wie zuvor|gleich|inalterad[oa]s?|sem alteraç\w+|sem mudanças?|invariat[oaie]|ongewijzigd|bez zmian|oförändra\w+"
    r"|без изменений|без змін|не измен\w+|как (?:было|раньше)|опущен\w*|aynı|değişmedi|giữ nguyên|không đổi"
    r"|tidak berubah"
)
_ANY_WORD = rf"(?:{_STAYS}|{_THE_REST}|{_OF_THE_TEXT})"
_ONLY_SUCH_WORDS = regex(rf"(?:{_ANY_WORD}(?: |$)){{1,12}}", re.IGNORECASE)
_NAMES_THE_REST = regex(rf"\b(?:{_THE_REST})\b", re.IGNORECASE)
_SAYS_IT_STAYS = regex(rf"\b(?:{_STAYS})\b", re.IGNORECASE)
_NAMES_TEXT = regex(r"\b(?:file|note|text|contents?|sections?|lines|entries|brevity)\b", re.IGNORECASE)
_UNSPACED_PLACEHOLDER = _any_of(
    r"(?:其余|其餘|其他|其它|以下|以上|剩余|剩下|后续|原有|下文)的?(?:内容|內容|部分)?(?:均|都)?(?:保持)?(?:不变|不變|省略|同上|同前|略|未改动?|原样)",
    r"(?:以下|残り|その他|他|以降)の?(?:内容|部分)?は?(?:変更なし|変更ありません|省略|略|同じ|同様|そのまま)",
    r"(?:나머지|이하)(?:내용|부분)?[은는]?(?:동일|생략|변경없음|그대로)",
    r"中略|后略|後略|下略",
)
_ASIDE = regex(r"[(\[{<（【]([^()\[\]{}<>（）【】\n]{2,120})[)\]}>）】](?!\()|(?:\.{3}|…)([^.…\n]{2,120})")
# "The rest of the deployment notes unchanged" names its text in words that no list could hold.
_THE_REST_STAYS = regex(
    rf"(?:the )?(?:rest|remainder) of (?:\w+ ){{1,5}}(?:{_STAYS})|(?:remaining|other) (?:\w+ ){{1,3}}(?:omitted|elided)"
    r"|(?:and )?\d+ (?:more|other|further) (?:lines|entries|items|rows|steps|sections|bullets)",
    re.IGNORECASE,
)
_SET_OFF = regex(r"[\s*_>-]*(?:[(\[<{…]|\.{3}|//)")
_ELLIPSIS = regex(r"[\s*_>-]*(?:<!--|[(\[])? ?(?:\.{3}|…+|snip) ?(?:-->|[)\]])?[\s*_]*")
_CODE_SPAN_OR_QUOTE = regex(r"`[^`\n]+`|\"[^\"\n]+\"|“[^”\n]+”")
_ALL_ASIDE = regex(
    r"[\s*_>-]*(?:[(（【][^()（）\n]{2,120}[)）】]|\[[^\[\]\n]{2,120}\]|<!--.{2,120}-->|(?:\.{3}|…).{2,120})[\s*_.]*"
)


def placeholder_in(line: str) -> str | None:
    line = _CODE_SPAN_OR_QUOTE.sub("code", line)
    if _is_placeholder(line, is_alone=not re.match(r"\s*(?:#|\||[-*+] \w|\w+:)", line)):
        return line.strip()
    # Inside a sentence, "(the rest of the API is unchanged)" may state a fact.
    is_set_off = _SET_OFF.match(line)
    if is_set_off and _THE_REST_STAYS.fullmatch(_words(line)):
        return line.strip()
    for aside in _ASIDE.finditer(line):
        if _is_placeholder(aside[1] or aside[2], is_alone=False):
            return aside[0]
    return None


def is_ellipsis(line: str) -> bool:
    return bool(_ELLIPSIS.fullmatch(line))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+(?:-is)?", text))


def _is_placeholder(text: str, *, is_alone: bool) -> bool:
    words = _words(text)
    if _UNSPACED_PLACEHOLDER.fullmatch(words.replace(" ", "")):
        return True
    if len(words) > 120 or not _ONLY_SUCH_WORDS.fullmatch(words):
        return False
    stays = _SAYS_IT_STAYS.search(words)
    names_the_rest = _NAMES_THE_REST.search(_SAYS_IT_STAYS.sub("", words))
    if stays and (names_the_rest or _NAMES_TEXT.search(words)):
        return True
    # "Port 80 (unchanged)" states a fact. "(unchanged)" on a line of its own does not, nor does "… rest of file …".
    return bool(is_alone and _SET_OFF.match(text) and (stays or names_the_rest))


def is_in_brackets(line: str) -> bool:
    """The form that a placeholder has in any language: an aside that is all of its line."""
    return bool(_ALL_ASIDE.fullmatch(line))
