import pytest

from memory_core.claude import error_lines
from memory_core.claude.error_lines import Call
from tests.support.folders import SECRET


@pytest.mark.parametrize(
    ("tool", "command", "has_failed", "output", "found"),
    [
        (
            "Bash",
            "cat -A a.txt",
            True,
            "Exit code 1\ncat: illegal option -- A\nusage: cat [-b]",
            "cat: illegal option -- A",
        ),
        ("Bash", "cat -A a.txt 2>&1 | tail", False, "cat: illegal option -- A", "cat: illegal option -- A"),
        ("Bash", "./dev lint 2>&1 | tail", False, "\x1b[31mUnknown command: lint\x1b[0m", "Unknown command: lint"),
        (
            "Bash",
            "grep -r x --include=*.ts",
            True,
            "(eval):1: no matches found: *.ts",
            "(eval):1: no matches found: *.ts",
        ),
        ("Bash", "./dev up", True, "Exit code 2\nStarte zuerst die Datenbank", "Starte zuerst die Datenbank"),
        ("Skill", "commit", True, "<tool_use_error>Unknown skill: commit</tool_use_error>", "Unknown skill: commit"),
        (
            "Bash",
            "git commit -m x",
            True,
            "3:1 error Unexpected console statement",
            "3:1 error Unexpected console statement",
        ),
        ("Bash", "npx eslint .", True, "3:1 error Unexpected console statement", None),
        ("Bash", "tsc", True, "Exit code 2\nsrc/a.ts(3,1): error TS2304: Cannot find name 'x'.", None),
        ("Bash", "pytest", True, "E   AssertionError: 1 != 2\nFAILED tests/a.py::test_a\n1 failed", None),
        ("Bash", "pytest | tail", False, "ERROR could not reach the cache\n12 passed in 1s", None),
        ("Bash", "cat app.log", False, "Error: connection refused by the server", None),
        ("Bash", "grep -r nothing .", True, "Exit code 1", None),
        ("Edit", "a.py", True, "<tool_use_error>String to replace not found in file.</tool_use_error>", None),
        ("Bash", "rm -r x", True, "The user doesn't want to proceed with this tool use. It was rejected", None),
        ("Bash", "curl https://example.com", True, "Error: cannot go on until you run this", None),
        ("mcp__a__b", "", True, "Error: cannot go on until you run this", None),
    ],
)
def test_what_counts_as_an_error(tool, command, has_failed, output, found):
    assert Call.of(tool, command, output, has_failed=has_failed).errors == ((found,) if found else ())


def test_paths_and_numbers_make_no_difference_and_names_do():
    assert error_lines.key("sed: 1: src/a.ts: bad flag at 3f9a21bc") == error_lines.key(
        "sed: 12: b.py: bad flag at 77aa01f"
    )
    assert error_lines.key("No module named 'yaml'") != error_lines.key("No module named 'toml'")


def test_a_line_holds_no_secret():
    [line] = Call.of("Bash", "./deploy", f"error: invalid key {SECRET}", has_failed=True).errors
    assert SECRET not in line
