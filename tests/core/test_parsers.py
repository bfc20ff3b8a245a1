"""Properties of the frontmatter, index, link, plan and transcript parsers."""

import json
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dream_pass.plan import Plan
from memory_core.base import secrets
from memory_core.base.errors import ReplyError
from memory_core.base.text import printable
from memory_core.claude import attendance, transcripts
from memory_core.folder import frontmatter, index, links, loading
from memory_core.folder.index import overflow
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm import prompts, replies
from tests.support.folders import EXAMPLE_PLAN, SECRET, transcript, typed_row, write


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=25).map("".join)


headers = made_of(
    "---\n", "---\r\n", "name: a\n", "metadata:\n", "  type: user\n", "d: >\n", "  more\n", "# c\n", ": ", "\n"
)
markdown = made_of(
    "- ",
    "[A](a.md)",
    "[G](gone.md)",
    "[[a]]",
    "`",
    "```\n",
    "<!--",
    "-->",
    " — hook",
    "\n",
    "\r\n",
    "  ",
    "a.md",
    "(",
    "]",
    "## H\n",
)
values = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.just(" "), min_size=1).map(str.strip).filter(bool)
json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["merged", "removed", "file", "into", "from", "type", "message", "content", "origin"]),
            inner,
        )
    ),
)


def snapshot_of(**files):
    return Snapshot(Path("/memory"), {f"{name}.md": Note(f"{name}.md", text) for name, text in files.items()})


@given(headers, values)
def test_a_key_that_is_put_reads_back_and_disturbs_nothing(text, value):
    result = frontmatter.put(text, "ours", value)
    assert frontmatter.read(result) == frontmatter.read(text) | {"ours": value}
    assert frontmatter.split(result).body == frontmatter.split(text).body.removeprefix("\ufeff")


@given(headers)
def test_splitting_a_header_off_loses_nothing(text):
    assert frontmatter.split(text).spliced(0, 0, []) == text


@pytest.mark.parametrize(
    "text", ["Body.\n", "\ufeffBody.\r\n", "---\nname: a\n---\nB", "---\r\nmetadata:\r\n    type: user\r\n---\r\n"]
)
def test_dropping_a_key_that_was_put_gives_the_same_bytes(text):
    assert frontmatter.drop(frontmatter.put(text, "locked", "true"), "locked") == text


@pytest.mark.parametrize(
    "text",
    [
        "---\ntype: user\n---\n",
        "\ufeff\r\n---  \r\nType : USER\r\n---\r\n",
        "---\nmetadata: {node_type: memory, type: user}\n---\n",
        "---\ndescription: |\n  type: no\nmetadata:\n\ttype: 'user'\n---",
        "---\ntype: user # who I am\n---\n",
    ],
)
def test_headers_as_people_write_them(text):
    assert Note("x.md", text).type == "user"


@given(markdown)
def test_pointers_are_where_they_say(text):
    assert all(text[pointer.start : pointer.end] == pointer.target for pointer in links.pointers(text))


@given(markdown)
def test_a_redirect_leaves_no_pointer_behind_and_changes_only_names(text):
    old, new = Links(snapshot_of(a="")), Links(snapshot_of(ʒ=""))
    moved = old.redirect(text, "MEMORY.md", {"a.md": "ʒ.md"}, new)
    assert not old.targets("MEMORY.md", moved)
    assert bool(new.targets("MEMORY.md", moved)) == bool(old.targets("MEMORY.md", text))
    assert moved.replace("ʒ", "a") == text.replace("ʒ", "a")


@given(markdown)
def test_tidying_keeps_every_live_file_in_reach_and_leaves_a_healthy_index_alone(text):
    known = Links(snapshot_of(a=""))
    tidy = index.tidied(text, "MEMORY.md", known, lambda _: False)
    assert known.targets("MEMORY.md", tidy) == known.targets("MEMORY.md", text)
    assert tidy == text or "gone.md" in text or text.count("a.md") > 1


@given(markdown)
@example("<!-- new --> a fact\n<!-- old --> another")
@example("```\n-->```\n<!--")
def test_any_index_can_be_made_to_fit_with_no_line_lost(piece):
    text = (piece + "\nline\n") * 120
    texts = {"MEMORY.md": text} | overflow.fit(snapshot_of(MEMORY=text, a=""))
    assert loading.measure(texts["MEMORY.md"]).fits()
    assert {line.strip("\ufeff \r") for line in text.split("\n")} <= {
        line.strip("\ufeff \r") for each in texts.values() for line in each.split("\n")
    } | {""}


@given(json_values)
def test_any_json_is_a_plan_or_a_reply_error(value):
    try:
        plan = replies.parse(json.dumps(value), Plan)
    except ReplyError:
        return
    assert isinstance(value, dict) and len(plan.proposal({}).changes) == sum(
        len(items or ()) for items in value.values()
    )


@given(st.integers(0, 4000), st.sampled_from(["{}", "```json\n{}", "Here it is:\n{}"]))
def test_a_cut_off_plan_is_never_a_plan(length, frame):
    whole = json.dumps(EXAMPLE_PLAN, indent=1)
    with pytest.raises(ReplyError):
        replies.parse(frame.format(whole[: min(length, len(whole) - 1)]), Plan)


@pytest.mark.parametrize(
    "frame", ["{}", "\ufeff{}\r\n", "```json\n{}\n```", "The plan:\n\n```\n{}\n```\nThat is all.", "The plan:\n{}"]
)
def test_a_plan_is_found_however_it_is_framed(frame):
    assert replies.parse(frame.format(json.dumps(EXAMPLE_PLAN, indent=1)), Plan) == Plan.model_validate(EXAMPLE_PLAN)


@pytest.mark.parametrize(
    "text",
    [
        '{"error": "overloaded"}',
        '{"removed": [], "removed": []}',
        "[]",
        "I would say {} here.",
        '{"removed": "a.md"}',
        '{"a":' * 100_000,
        '{"rewritten": [{"file": "a.md"}]}',
    ],
    ids=range(7),
)
def test_other_shapes_are_not_read_as_nothing_to_do(text):
    with pytest.raises(ReplyError):
        replies.parse(text, Plan)


@given(st.lists(json_values.map(json.dumps).map(str.encode) | st.binary(max_size=20), max_size=5))
def test_junk_in_a_transcript_hides_no_typed_row(tmp_path, junk):
    row = json.dumps(typed_row("Mine.")).encode()
    write(tmp_path, {"s.jsonl": b"\n".join([*junk, row, *junk, row[:-9]])})
    assert [said.text for said in transcripts.typed_in([tmp_path / "s.jsonl"])].count("Mine.") == 1


def test_only_what_the_user_typed_is_read(tmp_path):
    def old(text, **fields):
        return {key: value for key, value in typed_row(text, **fields).items() if key != "origin"}

    shared = typed_row("Typed once, and repeated by a fork.")
    queued = {
        "type": "attachment",
        "attachment": {"type": "queued_command", "prompt": "Typed mid-turn.", "origin": {"kind": "human"}},
    }
    rows = [
        shared,
        typed_row('Before <pasted_content id="1">not mine</pasted_content id="1">and after "tool_result".'),
        old("From -p.", promptSource="sdk"),
        old([{"type": "image"}, {"type": "text", "text": "From an old transcript."}]),
        typed_row(f"My key is {SECRET}"),
        queued | {"timestamp": "2026-09-01T12:00:00Z"},
        typed_row([{"type": "tool_result", "content": "no"}]),
        *(typed_row("no", **{flag: True}) for flag in ("isMeta", "isCompactSummary", "isSidechain")),
        *(typed_row("no", origin={"kind": kind}) for kind in ("plugin", "task-notification")),
        *map(
            old,
            [
                "<command-name>/x</command-name>",
                "<local-command-stdout>no",
                "<bash-input>no",
                "[Request interrupted by user]",
            ],
        ),
        {"type": "last-prompt", "lastPrompt": "no", "role": "user"},
    ]
    attendance.note_person("one")
    paths = [transcript(tmp_path, "one", *rows), transcript(tmp_path, "fork", shared), tmp_path / "deleted.jsonl"]
    assert [said.text for said in transcripts.typed_in(paths)] == [
        "Typed once, and repeated by a fork.",
        'Before and after "tool_result".',
        "From -p.",
        "From an old transcript.",
        f"My key is {secrets.MASK}",
        "Typed mid-turn.",
    ]


@given(made_of("</data>", '<data name="x">', "</DATA >", "\n", "x"))
def test_data_cannot_close_its_delimiter(text):
    wrapped = prompts.block('a">', "x" + text)
    closing = wrapped.rpartition("\n")[2]
    assert wrapped.lower().count(closing[:-1]) == 1 and wrapped.partition("\n")[0].count(">") == 1


@given(st.text())
def test_nothing_printable_holds_a_control_character(text):
    assert not any(
        character < " " or "\x7f" <= character <= "\x9f"
        for character in printable(text).replace("\n", "").replace("\t", "")
    )


BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize(
    "text",
    [
        *(
            prefix + BODY
            for prefix in [
                "sk-ant-",
                "sk-proj-",
                "sk_live_",
                "ghp_",
                "github_pat_",
                "glpat-",
                "xoxb-",
                "AIza",
                "npm_",
                "hf_",
            ]
        ),
        "AKIA" + BODY[:16].upper(),
        f"eyJ{BODY}.eyJ{BODY}.{BODY}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
        f"postgres://app:{BODY[:8]}@db.example.com/app",
        f"Authorization: Bearer {BODY}",
        f'AWS_SECRET_ACCESS_KEY="{BODY}"',
        f"the password is {BODY[:14]}",
        f"**Password:** {BODY[:14]}",
        f"SECRET_KEY_BASE={BODY}",
        f"AccountKey={BODY}==",
        f"DB_PASSWORD={BODY[:8]}!x",
        f"密钥是sk-ant-{BODY}。",
    ],
    ids=range(22),
)
def test_secrets_are_found_and_masked(text):
    masked = secrets.mask(f"before {text} after")
    assert secrets.kind_in(text) and not secrets.kind_in(masked)
    assert BODY[:8].lower() not in masked.lower() and masked.startswith("before ") and masked.endswith(" after")


@pytest.mark.parametrize(
    "text",
    [
        "task-runner-configuration-2026-for-staging",
        "postgres://app:${DB_PASSWORD}@db/app and http://localhost:8080/a@b",
        "The token is in GITHUB_TOKEN_2026; api_key: config/keys-v2.yaml",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, session 7c1d0a52-93be-4c57-8f60-2a5e1b9d4c03",
        "postgres://postgres:postgres@localhost, design token: color-primary-500, the secret is prod-db-login-v2",
        "A key file starts with -----BEGIN RSA PRIVATE KEY----- and must never be committed. The token is 15-minute.",
        "Use sk-learn-style-estimators-everywhere",
    ],
)
def test_ordinary_text_is_no_secret(text):
    assert secrets.mask(text) == text
