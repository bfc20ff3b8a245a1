"""Every verb. This one table gives the shell's parser and help, and `/dream`'s."""

from dataclasses import replace
from pathlib import Path

from dream_pass.grammar import Flag, Phrase, Verb, Word, one_of, whole_number
from memory_core.llm import SECONDS

_FILE = Word("file", "FILE", "a memory's file, title or name, or a unique part of one", may_have_spaces=True)
_JSON = Flag("as_json", "--json", "print JSON")
_YES = Flag("yes", "--yes", "do not ask first", short="-y")
_DRY_RUN = Flag("dry_run", "--dry-run", "show the diff and write nothing")
_ZIP = Word("zip_file", "ZIP", "the zip's path")
_ALL = Flag("is_for_all", "--all", "every memory folder on this machine")
_RUN_ID = Flag("run_id", "--id", "only this change, as `log` names it", "ID", default="")
_RULE_ID = Word("rule_id", "ID", "as `rule list` shows it")
_ACTION = Flag("action", "--action", "what a rule does to a call", "remind|ask", "remind", one_of("remind", "ask"))

VERBS = (
    Verb(
        "run",
        "dream now; with neither --model nor --plan, make only the repairs that need no model",
        "run.run",
        flags=(
            Flag(
                "model", "--model", "ask this model through the API (needs ANTHROPIC_API_KEY)", "ID", is_shell_only=True
            ),
            Flag("plan", "--plan", "apply this plan, through the same checks", "FILE", parse=Path, is_shell_only=True),
            _DRY_RUN,
            Flag("about", "--about", "with --model: dream on this subject only", "TEXT", is_shell_only=True),
            Flag("deep", "--deep", "with --model: read every memory, in batches"),
            Flag(
                "timeout",
                "--timeout",
                "for each request",
                "SECONDS",
                SECONDS["sonnet"],
                whole_number,
                is_shell_only=True,
            ),
            replace(_ALL, is_shell_only=True),
            replace(_JSON, help="with --all: print JSON", is_shell_only=True, needs_all=True),
            replace(_YES, help="with --all: do not ask about the cost", is_shell_only=True, needs_all=True),
        ),
        handler_for_all="run_all.run_all",
        exclusive=("model", "plan"),
        phrases=(
            Phrase("", "", "tidy the memory folder now"),
            Phrase("preview", "preview", "show what a dream would do, and write nothing", {"dry_run": True}),
            Phrase("about TEXT", "about +(?P<about>.+)", "dream on one subject"),
            Phrase("deep", "deep", "read every memory, in batches", {"deep": True}),
        ),
    ),
    Verb("status", "what memory did for you, and what it cost", "status.status", flags=(_JSON,)),
    Verb("stop", "cancel the dream; nothing is written", "stop.stop", only_in="slash"),
    Verb(
        "log",
        "the history: each file touched, why, its diff, the tokens spent",
        "log.log",
        flags=(
            _JSON,
            _RUN_ID,
            Flag("limit", "--limit", "the last N changes (20); 0 for all", "N", parse=whole_number),
            Flag("brief", "--brief", "leave out the diffs"),
        ),
        phrases=(
            Phrase("show [ID]", "(?:show|log)(?: +(?P<run_id>.+))?", "the history: files, reasons, diffs, tokens"),
        ),
    ),
    Verb(
        "undo",
        "take back the last dream or import (again: the one before), or one change or file",
        "undo.undo",
        flags=(_RUN_ID, Flag("file", "--file", "only the change to this file", "F", default="")),
        phrases=(
            Phrase(
                "undo [ID] [FILE]",
                r"undo(?: +(?P<run_id>\d[\dTZ:.-]*))?(?: +(?P<file>.+))?",
                "take back the last dream or import, or one change or file",
            ),
        ),
    ),
    Verb("redo", "take back the last undo", "undo.redo"),
    Verb(
        "review",
        "answer what waits for you",
        "review.review",
        flags=(
            Flag("accept", "--accept", "an id from the list, `all`, or `preview` for the last --dry-run", "ID"),
            Flag("reject", "--reject", "an id from the list, or `all`", "ID"),
            Flag("show", "--show", "one item, or one part of a clean-up, with its diff", "ID"),
            Flag("answer", "--answer", "the question to answer", "ID"),
            Flag("words", "--with", "the answer, which is saved", "TEXT", is_shell_only=True),
            Flag("choice", "--choice", "the note that is right", "N", parse=whole_number, is_shell_only=True),
            Flag("action", "--action", "with --accept, what a rule does", "remind|ask", None, one_of("remind", "ask")),
        ),
        exclusive=("accept", "reject", "show", "answer"),
        phrases=(
            Phrase("review", "review", "see what waits for you"),
            Phrase(
                "review accept ID",
                r"review +accept +(?P<accept>\S+)",
                "apply a change that waits, `all`, or the `preview`",
            ),
            Phrase(
                "review accept ID ask",
                r"review +accept +(?P<accept>\S+) +(?P<action>remind|ask)",
                "switch a rule on, and be asked each time",
            ),
            Phrase("review reject ID", r"review +reject +(?P<reject>\S+)", "turn one down, or `all`"),
            Phrase(
                "review choose ID N", r"review +choose +(?P<answer>\S+) +(?P<choice>\d{1,3})", "say which note is right"
            ),
            Phrase("review show ID", r"review +show +(?P<show>\S+)", "one item, with its diff"),
            Phrase(
                "review answer ID TEXT",
                r"review +answer +(?P<answer>\S+)(?: +(?P<words>.+))?",
                "settle a question; your line is saved",
            ),
        ),
    ),
    Verb(
        "check",
        "findings and index headroom, with no model",
        "check.check",
        handler_for_all="check_all.check_all",
        flags=(
            _JSON,
            _ALL,
            Flag(
                "fail_on",
                "--fail-on",
                "exit 1 only from this severity up: error, warning or note",
                "SEVERITY",
                "note",
                one_of("error", "warning", "note"),
            ),
            Flag("verbose", "--verbose", "list every finding, and fold none into counts"),
        ),
    ),
    Verb(
        "list",
        "browse the memories",
        "list.list_memories",
        flags=(_JSON, Flag("archived", "--archived", "what the archive holds")),
    ),
    Verb(
        "search",
        "the memories that match, best first",
        "search.search",
        Word("query", "QUERY", "words to look for, as one argument", may_have_spaces=True),
        (
            _JSON,
            Flag("archived", "--archived", "search the archive too"),
            Flag("limit", "--limit", "the best N; 0 for all", "N", 20, whole_number),
        ),
    ),
    Verb("edit", "open a memory in $EDITOR, and record the change", "edit.edit", _FILE, only_in="shell"),
    Verb(
        "promote",
        "make a preference hold in every project",
        "promote.promote",
        _FILE,
        (
            Flag("text", "--text", "your own wording, in a line or two", "TEXT", default=""),
            Flag("replace", "--replace", "some words of a promoted line that it is to replace", "WORDS", default=""),
            Flag("with_rules", "--with-rules", "its rules hold in every project too"),
            _YES,
        ),
    ),
    Verb("demote", "take a preference out of the personal file", "promote.demote", _FILE),
    Verb("why", "your own words behind a memory, and each change since", "why.why", _FILE),
    Verb("lock", "protect a memory from dreams and saves", "lock.lock", _FILE),
    Verb("unlock", "lift that protection", "lock.unlock", _FILE),
    Verb("archive", "take a memory out of the folder and the index, and keep it", "archive.archive", _FILE),
    Verb("restore", "bring a memory back from the archive", "archive.restore", _FILE),
    Verb("forget", "remove a memory for good, backups included", "forget.forget", _FILE, (_YES,)),
    Verb(
        "rule add",
        "stop a kind of tool call, with a memory's words",
        "rule.add",
        _FILE,
        (
            Flag("tool", "--tool", "a tool's name; Edit covers Write too", "T", is_required=True),
            Flag("match", "--match", "a command's opening words, a path glob, or text", "TEXT", is_required=True),
            _ACTION,
            Flag("also", "--also", "other matches, with commas between", "LIST", ""),
            Flag("having", "--with", "only if the call has one of these too", "LIST", ""),
            Flag("unless", "--unless", "not if the call has one of these", "LIST", ""),
            Flag(
                "files", "--files", "only existing files, or new ones", "existing|new", None, one_of("existing", "new")
            ),
        ),
    ),
    Verb("rule list", "the rules, how often each fired, and what Claude did next", "rule.list_", flags=(_JSON,)),
    Verb("rule test", "what a rule would have caught in the transcripts", "rule.test", _RULE_ID, (_JSON,)),
    Verb("rule pause", "quiet a rule for the rest of this conversation", "rule.pause", _RULE_ID),
    Verb("rule remove", "switch a rule off", "rule.remove", _RULE_ID),
    Verb("projects", "every memory folder on this machine", "projects.projects", flags=(_JSON,), takes_folder=False),
    Verb(
        "move",
        "bring the memory of a project's old path here",
        "move.move",
        Word("old_project", "OLD_PROJECT", "the path that the project had"),
        (_YES,),
    ),
    Verb(
        "export",
        "write this project's memory to a zip, or with --all every folder's",
        "export.export",
        _ZIP,
        (_ALL, _YES),
        handler_for_all="export.export_all",
    ),
    Verb(
        "import",
        "merge a zip from another machine; --dry-run shows the diff first",
        "import_.import_",
        _ZIP,
        (_DRY_RUN, Flag("chosen", "--from", "bring this folder of an --all zip here", "NAME", default="")),
    ),
    Verb("where", "the folder, and what decided it", "where.where", flags=(_JSON,)),
    Verb("doctor", "why nothing happens", "doctor.doctor"),
    Verb(
        "uninstall",
        "write out what is archived or waiting, and remove all that dream-pass keeps",
        "uninstall.uninstall",
        flags=(_YES,),
        only_in="shell",
        takes_folder=False,
    ),
    Verb(
        "demo",
        "the whole road on a copy of the example, with no account",
        "demo.demo",
        only_in="shell",
        takes_folder=False,
    ),
)
