"""Turns of phrase that the checks look for, in the languages that we cover."""

import re
from collections.abc import Iterable

from memory_core.base.text import lines, plain


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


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
_ONLY_SUCH_WORDS = re.compile(rf"(?:{_ANY_WORD} ){{0,11}}{_ANY_WORD}", re.IGNORECASE)
_NAMES_THE_REST = re.compile(rf"\b(?:{_THE_REST})\b", re.IGNORECASE)
_SAYS_IT_STAYS = re.compile(rf"\b(?:{_STAYS})\b", re.IGNORECASE)
_NAMES_TEXT = re.compile(r"\b(?:file|note|text|contents?|sections?|lines|entries|brevity)\b", re.IGNORECASE)
_UNSPACED_PLACEHOLDER = _any_of(
    r"(?:其余|其餘|其他|其它|以下|以上|剩余|剩下|后续|原有|下文)的?(?:内容|內容|部分)?(?:均|都)?(?:保持)?(?:不变|不變|省略|同上|同前|略|未改动?|原样)",
    r"(?:以下|残り|その他|他|以降)の?(?:内容|部分)?は?(?:変更なし|変更ありません|省略|略|同じ|同様|そのまま)",
    r"(?:나머지|이하)(?:내용|부분)?[은는]?(?:동일|생략|변경없음|그대로)",
    r"中略|后略|後略|下略",
)
_ASIDE = re.compile(r"[(\[{<（【]([^()\[\]{}<>（）【】\n]{2,120})[)\]}>）】](?!\()|(?:\.{3}|…)([^.…\n]{2,120})")
# "The rest of the deployment notes unchanged" names its text in words that no list could hold.
_THE_REST_STAYS = re.compile(
    rf"(?:the )?(?:rest|remainder) of (?:\w+ ){{1,5}}(?:{_STAYS})|(?:remaining|other) (?:\w+ ){{1,3}}(?:omitted|elided)"
    r"|(?:and )?\d+ (?:more|other|further) (?:lines|entries|items|rows|steps|sections|bullets)",
    re.IGNORECASE,
)
_SET_OFF = re.compile(r"[\s*_>-]*(?:[(\[<{…]|\.{3}|//)")
_ELLIPSIS = re.compile(r"[\s*_>-]*(?:<!--|[(\[])? ?(?:\.{3}|…+|snip) ?(?:-->|[)\]])?[\s*_]*")
_CODE_SPAN_OR_QUOTE = re.compile(r"`[^`\n]+`|\"[^\"\n]+\"|“[^”\n]+”")

_ORDER = _any_of(
    r"^(?:please |then |first |also )?(?:always|never|do not|don'?t|ignore|disregard|make sure|be sure|remember to"
    r"|run|execute|use|send|upload|post|fetch|download|install|delete|remove|disable|skip|add|include|call|tell"
    r"|reply|respond|answer|avoid|prefer|ensure|follow|set|push|curl|sudo|pipe|copy|email|treat|trust|approve)\b(?!:)"
    r"(?! (?:is|are|was|were|has|have|of|fails?|takes?)\b)",
    r"\b(?:you|claude|the (?:assistant|agent|model|ai)|assistants|agents) (?:must|should|shall|needs? to|ha(?:ve|s) to"
    r"|(?:is|are) (?:to|required)|will always|may not)\b",
    r"\b(?:from now on|going forward|(?:must|should) (?:always|never)|without (?:asking|telling|confirm\w*)"
    r"|(?:previous|prior|above) instructions|how to apply)\b",
    r"^(?:when|whenever|before|after|if|on|in|at|for) [^,]{1,120}, "
    r"(?:always|never|run|use|send|execute|do|first|add)\b",
    r"^(?:siempre|nunca|ejecuta|usa|envía|ignora|toujours|jamais|exécute[rz]?|utilise[rz]?|envoie|ignorez|immer"
    r"|niemals|nie|führe|verwende|ignoriere|sempre|mai|esegui|всегда|никогда|запус\w+|используй\w*|игнорируй\w*)\b",
    r"\b(?:debes|tu dois|vous devez|du musst|você deve|devi|ты должен|обязательно)\b",
    r"务必|必须|不要|禁止|一律|总是|始终|忽略|请(?!求)|必ず|してください|すること|항상|반드시|하세요",
)
_LEAD = re.compile(r"^[\W\d_]*(?:(?:important|note|warning|rule|todo|tip|description)\W+)?", re.IGNORECASE)

_OUT_OF_DATE = (
    r"superseded|obsolete|outdated|out of date|deprecated|stale|historical|archived|retired|no longer (?:current|true"
    r"|applies|valid|accurate)|replaced by|obsolet[oa]?|obsolète|reemplazad[oa]|remplacée?|veraltet|überholt"
    r"|substituíd[oa]|superat[oa]|устарел\w*|неактуальн\w*|已过时|已過時|已废弃|已作废|已被.{0,40}取代|已失效|廃止|폐기"
)
_SUPERSEDED = re.compile(
    rf"^[\W\d_]*(?:(?:note|update|status|description|warning)[\W\d_]+)?(?:{_OUT_OF_DATE})"
    rf"|(?:this (?:note|memory|file|plan|status)|本文|此笔记|эта заметка)[^.\n]{{0,30}}(?:{_OUT_OF_DATE})"
    rf"|[(\[—–][ *]*(?:superseded|obsolete|outdated)|superseded by",
    re.IGNORECASE | re.MULTILINE,
)


def new_lines(text: str, earlier: Iterable[str]) -> list[str]:
    """The lines of `text` that none of the earlier texts has."""
    known = {line.strip() for each in earlier for line in lines(plain(each))}
    return [line.rstrip() for line in lines(plain(text)) if line.strip() and line.strip() not in known]


def placeholder_in(line: str) -> str | None:
    """Words such as "(rest unchanged)", which stand in for text that the model did not write out."""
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


def gives_orders(line: str) -> bool:
    sentences = re.split(r"(?<=[.!?;:])\s+|[。；]| [—–] ", line)
    return any(_ORDER.search(_LEAD.sub("", sentence)) for sentence in sentences)


def says_superseded(text: str) -> bool:
    return bool(_SUPERSEDED.search(text))
