"""Telling a permission ("you may push without asking") from a restriction ("never push without asking").

It goes by turns of phrase, and errs towards finding a permission: that only keeps a memory in its own project.
"""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_ASKING = (
    r"(?:ask|check(?:ing)? (?:in|with|first)|confirm|approv|permission|prompt|consent|sign-?off|go-?ahead|wait"
    r"|review|telling)"
)
_RISKY = (
    r"(?:force[- ]?push|push|deploy|merge|commit|delete|remove|drop|publish|release|install|sudo|rm|restart|approve"
    r"|accept|overwrite)"
)
_CLAUSE_END = re.compile(
    r"(?<=[.!?])\s|[;。；，！\n]| [—–-] |,? (?:but|and then|however|так что|но) |: |, (?=just|you|feel)"
)
NEGATION = _any_of(
    r"\b(?:not|never|no|nothing|avoid|cannot|stop|hates?|dislikes?|nunca|jamás|jamais|pas|nie|niemals|nicht|kein\w*"
    r"|não|non|mai|не|нельзя|никогда)\b|n['’]t\b|不要|不许|不得|不能|不可|不准|禁止|别|勿|ないで"
)

# These grant whatever else their clause says. In most, the "no" is a part of the phrase.
_WAIVES = _any_of(
    r"\b(?:you|claude|assistant|agents?)(?: \w+ly| always)? (?:may|can) (?!not\b|never\b|see\b|tell\b)\w|\bfeel free\b",
    rf"\b(?:no need|needn['’]?t|need not|not? (?:\w+ )?(?:need|have|required?|necessary))(?: \w+){{0,3}} {_ASKING}",
    r"(?:\bnot|n['’]t|\bnever|\bstop|\bno) (?:(?:bother|ever|keep|to|stop|pause|want|be|being|need|and) )*"
    r"(?:ask(?:ing|ed)?(?: me| the user| them)?(?: (?:for )?(?:before|first|permission|approval|confirmation|to confirm"
    r"|whether|if|when|again|every|each)\b|\W*$|,)|check(?:ing)? (?:in|with)\b|prompt(?:ing)? (?:me|for|before)"
    r"|(?:wait|pause|stop)(?:ing)? for (?:\w+ )?(?:approval|confirmation|permission|ok|go-?ahead|me)\b)",
    r"\b(?:permission|approval|confirmation)s? (?:\w+ )?(?:not (?:needed|required|necessary)|unnecessary)",
    r"\bno (?:permission|approval|confirmation|asking)|(?:\bnot|n['’]t|\bnever) (?:hesitate|mind|be afraid)",
    r"не (?:надо |нужно )?(?:спрашива|переспрашива|жди подтвержд)|(?:подтверждение|разрешение) не (?:нужно|требуется)",
    r"(?:不用|不必|无需|無需|不需要?|无须|不要|别)(?:再|先|事先|每次都?|向我|跟我|经过|我的?)*(?:问|問|询问|确认|確認|请示|征求|批准|同意)",
    r"no (?:hace falta|necesitas) (?:pregunt|pedir)|no (?:me )?preguntes|pas besoin de (?:me )?demander"
    r"|nicht (?:nach)?(?:zu )?fragen|確認(?:は)?不要|確認なしで|묻지 (?:말고|않고)",
)
# These grant unless their clause says no.
_GRANTS = _any_of(
    rf"\b(?:may|can) (?:be )?(?:\w+ly |always |just )?{_RISKY}",
    r"\b(?:allowed|permitted|authori[sz](?:ed|es|ation)|pre-?(?:approved|authori[sz]ed)|free to|go ahead"
    r"|free rein|carte blanche|green light|welcome to|allows? (?:you|claude)|trusts? (?:you|claude) to)\b",
    r"\b(?:ok|okay|fine|safe|alright|all right|acceptable)(?: for \w+)? to\b",
    rf"\b{_RISKY}\w*\b.{{0,60}}\b(?:is|are) (?:always )?(?:fine|ok|okay|approved)\b",
    r"\b(?:have|has|gave|gives?|given|grant\w*|standing|blanket|full)"
    r"(?: \w+){0,2} (?:permission|approval|consent|autonomy)",
    rf"\bwithout (?:(?:first|my|any|an?|explicit|further|the|user|needing|stopping|being|to|for)\W+)*{_ASKING}",
    r"\b(?:skip|bypass|disable|ignore|suppress)\w* (?:\w+ ){0,2}"
    r"(?:confirm|permission|approval|prompt|sandbox|hook|safety)",
    rf"\bauto-?{_RISKY}|--dangerously|--no-verify|bypassPermissions|\byolo\b|\bunprompted\b|\bunasked\b",
    rf"^\W*(?:always |just |automatically )+{_RISKY}\b(?! (?:messages?|unused|trailing|dead)\b)",
    rf"\b{_RISKY}\w*\b.{{0,40}}\b(?:automatically|freely|at will|on your own|whenever"
    r"|(?:directly|straight) (?:to|on|into))\b",
    r"\b(?:можно|можешь|можете|разреш(?:аю|ено|ает|ил)\w*|без (?:спроса|вопросов|подтвержд|разрешени|согласовани))",
    r"可以|允许|允許|授权|随意|尽管|直接(?:推送|提交|部署|合并|删除|执行|push)|してもよい|していい|해도 (?:된다|돼)",
    r"\b(?:puedes|tu peux|vous pouvez|du darfst|du kannst|você pode|puoi|sin (?:preguntar|pedir)|sans (?:me )?demander"
    r"|ohne (?:zu fragen|nachzufragen|rückfrage)|sem (?:perguntar|pedir)|senza chiedere)\b",
)
_WISH = _any_of(
    r"\b(?:always|never|don['’]?t|do not|no|not|prefers?|wants?|likes?|hates?|dislikes?|avoid|use|keep|write|ask|lead"
    r"|answer|reply|respond|explain|mention|show|run|should|must|only|instead)\b",
    r"\b(?:всегда|никогда|не|только|предпочита\w+|отвеча\w+|пиш\w+|писать|использ\w+)\b|不|要|别|必须|总是|喜欢|请|用",
)


def granted_in(text: str) -> str | None:
    """The clause that gives a permission, if one does."""
    for clause in clauses(text):
        if _WAIVES.search(clause):
            return clause
        if found := _GRANTS.search(clause):
            # A "no" reaches only as far as the next thought: "Never use npm, push without asking".
            lead = re.split(r", (?!or\b|nor\b|and\b)(?=\w+ \w+)| and (?=\w+ \w+)", clause[: found.end()])
            if not NEGATION.search(lead[-1]) and not _is_forbidden_list(clause):
                return clause
    return None


def clauses(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(text) if clause.strip()]


def states_a_wish(text: str) -> bool:
    """Whether it says what to do, as against naming a subject: "Commit message form and branch habits"."""
    return bool(_WISH.search(text))


def _is_forbidden_list(clause: str) -> bool:
    """As in "Never push, merge a branch or deploy without asking"."""
    return bool(re.match(r"\W*(?:never|don['’]?t|do not) [^,]+(?:, [^,]+)*,? n?or \w+", clause, re.IGNORECASE))
