"""Which names a source file uses, and which it declares, in any of the common languages and without parsing it."""

import string

from memory_core.base.patterns import regex

# In these, a name is only talked about. A changelog goes on naming what has been removed.
_NOT_CODE = regex(
    r"\.(?:md|mdx|rst|txt|adoc|lock|map|snap|svg|po|pot|csv|log|min\.js|png|jpe?g|gif|pdf|zip)$|-lock\.(?:json|yaml)$"
    r"|(?:^|/)(?:CHANGE(?:S|LOG)|HISTORY|NEWS|README|PKG-INFO|LICENSE)[^/]*$|(?:^|/)(?:node_modules|vendor)/"
)
_ASIDE = regex(r"(?:^|[/._-])(?:tests?|specs?|examples?|migrations?|fixtures?|benchmarks?|docs?|dist)[/._-]")
_COMMENT = regex(r"\s*(?:#(?![\[!a-z])|//|/\*|\*[\s/]|\*$|--\s|<!--|;;)")
_KEYWORDS = (
    "def|class|function|func|fn|fun|sub|struct|enum|trait|interface|type|typealias|union|protocol|module|mod|namespace"
    "|record|object|macro_rules!|define|TABLE|VIEW|EXISTS|table"
)
_INTRODUCING = frozenset(f"{_KEYWORDS}|const".encode().split(b"|"))
_MODIFIERS = r"(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|static|final|async|readonly)\s+)"
# What stands before a name where it is declared, and what after.
_FORMS = [
    (regex(rf"\b(?:{_KEYWORDS})[\s*]+(?:\([^()]*\)\s*)?(?:self\.)?$"), regex("")),
    # A variable counts only at the top of a file. One inside a function is nobody else's concern.
    (
        regex(rf"^{_MODIFIERS}*(?:(?:const|let|var|val|static)\s+(?:mut\s+)?)?$"),
        regex(r"\s*(?::[^=]+)?=(?!=)"),
    ),
    (regex(r"\b(?:exports|prototype|self|this)\.$"), regex(r"\s*(?::[^=]+)?=(?!=)")),
    (regex(rf"^\s*{_MODIFIERS}+(?:[\w<>\[\],.?]+\s+)*$"), regex(r"\s*[(<=:;]")),
    # A method of JavaScript, and a function of C.
    (regex(r"^\s*(?:(?:get|set)\s+)?$"), regex(r"\s*(?:<[^()]*>)?\([^()]*\)\s*(?::[^{=;]+)?\{\s*$")),
    (regex(r"^(?:[A-Za-z_][\w:<>]*[\s*&]+)*$"), regex(r"\([^;]*[,{]\s*$")),
]
_CONSTANT = regex(r"\s*(?:(?:const|val)\s+)?[A-Z][A-Z0-9_]+\s*(?::[^=]+)?=(?!=)")
_LONGEST_LINE = 400
# A file that has used a name so often without declaring it is taken not to.
_USES_WEIGHED = 30
_IN_A_NAME = (string.ascii_letters + string.digits + "_").encode()
_SPACES_BETWEEN = bytes(byte if byte in _IN_A_NAME else 32 for byte in range(256))


def is_code(path: str) -> bool:
    return not _NOT_CODE.search(path)


def is_aside(path: str) -> bool:
    """Whether it is a test, an example or the like, which says less of how the project works now."""
    return bool(_ASIDE.search(path.lower()))


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def among(data: bytes, names: set[bytes]) -> set[bytes]:
    """Those that stand in the file as whole words. It is the quick test, which every file gets."""
    return set() if b"\0" in data[:1000] else names.intersection(data.translate(_SPACES_BETWEEN).split())


def role_of(name: bytes, data: bytes) -> str:
    """`declares`, `uses`, or nothing if the name stands only in comments."""
    role = ""
    uses = 0
    at = data.find(name)
    while at >= 0 and uses < _USES_WEIGHED:
        end = at + len(name)
        if not (data[at - 1 : at] or b" ").strip(_IN_A_NAME) or not (data[end : end + 1] or b" ").strip(_IN_A_NAME):
            at = data.find(name, end)
            continue
        start = data.rfind(b"\n", max(0, at - _LONGEST_LINE), at) + 1 or max(0, at - _LONGEST_LINE)
        before = data[start:at].decode(errors="replace")
        after = data[end : end + _LONGEST_LINE].partition(b"\n")[0].decode(errors="replace")
        if not is_comment(before + name.decode()):
            role = "uses"
            uses += 1
            if _is_declaration(before, name.decode(), after):
                return "declares"
        at = data.find(name, end)
    return role


def introduces(name: bytes, data: bytes) -> bool:
    """Whether a word such as `class` stands before the name's first use. It is far quicker than `role_of`."""
    at = data.find(name)
    words = data[max(0, at - 12) : at].split()
    return bool(words) and words[-1] in _INTRODUCING


def _is_declaration(before: str, name: str, after: str) -> bool:
    if name.isupper() and not before.strip().removeprefix("const").removeprefix("val"):
        return bool(_CONSTANT.match(before + name + after))
    return any(ending.match(after) and opening.search(before) for opening, ending in _FORMS)
