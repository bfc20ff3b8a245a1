"""A memory comes with the error line that it quotes, in a project that need not be in git."""

import pytest

from memory_core.relay.messages import Anchored, Shown
from tests.support.folders import fill
from tests.support.front_ends import User

SED = "`sed -i` fails with `sed: 1: src/a.py: invalid command code`.\n\nUse `sed -i ''`."
PRINTED = "sed: 1: lib/other.ts: invalid command code ."


@pytest.fixture
def user():
    user = User()
    fill(user.folder, traps=f"Deploys are on Monday.\n\n{SED}\n\nAnd `cat: illegal option -- A` wants -v.")
    return user


def erred(user, output, command="sed -i x 2>&1 | tail", has_failed=False):
    call = {"tool": "Bash", "command": command, "output": output, "has_failed": has_failed}
    sent = user.send({"kind": "erred", "call": call}).messages
    texts = [text for each in sent if isinstance(each, Shown) for text in each.texts]
    user.conversation += "\n".join(texts)
    return texts


def test_the_relay_is_given_the_words_that_do_not_vary(user):
    [table] = [each for each in user.send({"kind": "hello"}).messages if isinstance(each, Anchored)]
    assert table.errors == (": invalid command code", "cat: illegal option -- a")


def test_the_part_about_the_error_is_shown_once(user):
    [text] = erred(user, PRINTED)
    assert text.endswith("says:\n" + SED.replace("\n\n", "\n"))
    assert erred(user, PRINTED) == []


def test_not_for_another_error_a_file_that_holds_the_line_or_with_the_option_off(user, monkeypatch):
    assert erred(user, "awk: invalid command code", "awk x", has_failed=True) == []
    assert erred(user, PRINTED, "cat build.log") == []
    monkeypatch.setenv("DREAM_PASS_SHOW_MEMORIES", "0")
    assert erred(user, PRINTED) == []
