"""Every verb that takes a memory takes its short names, whether it is in the folder or in the archive."""

import pytest

from tests.support.folders import exactly, memory, write

SHORT = ["Small commits", "one-change-each", "small", "FB_1"]


@pytest.fixture(autouse=True)
def three(user):
    files = {
        "MEMORY.md": "- [Small commits](fb_1.md) — x\n- [Facts](data.md) — y\n- [Schema](data_model.md) — z\n",
        "fb_1.md": memory("one-change-each", "Keep each change to one idea.", "feedback"),
        "data.md": memory("data", "Data."),
        "data_model.md": memory("data-model", "Model."),
    }
    write(user.folder, files)


@pytest.fixture(params=["shell", "slash"])
def do(request, user):
    def typed(verb, name, flags=""):
        return user.do(request.param, shell=f"{verb} '{name}' {flags}", slash=f"{verb} {name} {flags}", buttons=[])

    return typed


@pytest.mark.parametrize("name", SHORT)
def test_an_archived_memory_is_explained_demoted_and_restored(user, do, name, home):
    do("promote", name, "--yes")
    do("archive", name)
    told = do("why", name)
    assert told.code == 0 and "fb_1.md" in told.text and "(you archived it). `restore` brings it back" in told.text
    assert do("demote", name).code == 0 and not (home / ".claude/rules/dream-pass.md").exists()
    assert "fb_1.md is not promoted" in do("demote", name).text
    assert do("restore", name).code == 0 and (user.folder / "fb_1.md").exists()
    assert "fb_1.md is in the folder" in do("restore", name).text


@pytest.mark.parametrize("name", SHORT)
def test_the_change_to_one_memory_is_undone(user, do, name):
    do("archive", name)
    assert do("undo --file", name).code == 0 and (user.folder / "fb_1.md").exists()


@pytest.mark.parametrize("verb", ["lock", "unlock", "archive", "promote", "rule add"])
@pytest.mark.parametrize("name", ["Small commits", "fb_1.md"])
def test_other_verbs_say_that_it_is_archived(do, verb, name):
    do("archive", name)
    shown = do(verb, name, "--tool Bash --match npm" if verb == "rule add" else "")
    assert shown.code == 2 and "fb_1.md is archived. `restore` brings it back." in shown.text


def test_a_whole_name_typed_twice_is_not_taken_for_a_part_of_another(user, do):
    do("archive", "data")
    assert "data.md is archived" in do("archive", "data").text and (user.folder / "data_model.md").exists()
    do("archive", "schema")
    do("restore", "data")
    assert do("restore", "data").code == 2 and not (user.folder / "data_model.md").exists()


@pytest.mark.parametrize("verb", ["restore", "why", "lock"])
def test_a_word_that_fits_several_in_the_archive_lists_them(user, do, verb):
    do("archive", "facts")
    do("archive", "schema")
    before = exactly(user.folder)
    shown = do(verb, "dat")
    assert shown.code == 2 and "data.md" in shown.text and "data_model.md" in shown.text
    assert exactly(user.folder) == before


def test_forget_only_suggests_an_archived_memory_by_its_title(do):
    do("archive", "small")
    shown = do("forget", "Small commits", "--yes")
    assert shown.code == 2 and "Did you mean the archived fb_1.md?" in shown.text
    assert do("restore", "small").code == 0


@pytest.mark.parametrize("name", ["smal comits", "comits", "one-chnage-each", "fb_11.md"])
def test_a_name_that_nearly_fits_is_only_suggested(user, do, name):
    do("promote", "small", "--yes")
    before = exactly(user.folder)
    for verb in ("why", "archive", "demote", "forget"):
        shown = do(verb, name)
        assert shown.code == 2 and "Did you mean fb_1.md?" in shown.text
    assert exactly(user.folder) == before
    do("archive", "small")
    assert "Did you mean fb_1.md?" in do("restore", name).text
    assert "Did you mean the archived fb_1.md?" in do("why", name).text


def test_a_name_that_is_far_from_all_gets_no_suggestion(do):
    assert "Did you mean" not in do("why", "kubernetes").text


@pytest.mark.parametrize("verb", ["why", "search", "archive", "restore", "forget"])
@pytest.mark.parametrize("words", ["small commits", "one change each"])
def test_several_words_without_quotation_marks_get_a_hint(user, verb, words):
    for folder in ([], [user.folder]):
        shown = user.shell(verb, *words.split(), *folder)
        assert shown.code == 2 and f'dream-pass {verb} "{words}"' in shown.text


@pytest.mark.parametrize(("last", "said"), [("no/such", "is not a folder"), ("--bogus", "unrecognized arguments")])
def test_a_wrong_path_or_flag_gets_no_hint_about_quoting(user, last, said):
    shown = user.shell("why", "small", last)
    assert shown.code == 2 and said in shown.text and "quotation" not in shown.text
