"""python -m benchmarks.performance [PART...]: each target, beside its baseline from the same run."""

import json
import resource
import subprocess
import sys
import time
from statistics import median

from benchmarks.performance.latency import TURN, added_times
from benchmarks.performance.rig import mark_as_read, peak_memory, rig, timed, warmed, write_transcripts
from tests.support.api import JUDGE, MAIN, PLAN, WRITER
from tests.support.folders import contents, memory, write

NO_SAVES = {"MEMORY_FORK": "0"}


def row(what, measured, target, unit, baseline):
    verdict = "" if measured <= target else " **missed**"
    figure = f"{measured:,.0f}" if abs(measured) >= 10 else f"{measured:.2g}"
    print(f"| {what} | {figure} {unit}{verdict} | {target:g} {unit} | {baseline} |", flush=True)


def sent(api, host_bytes):
    """KB that we added, and in words the whole folder and what the forks carried besides."""
    added = sum(len(request.prompt.encode()) for request in api.ours)
    forks = [
        len(json.dumps(request.body, ensure_ascii=False).encode()) - len(request.prompt.encode())
        for request in api.ours
        if request.is_fork
    ]
    baseline = f"whole folder {host_bytes / 1000:,.0f} KB"
    if forks:
        baseline += f"; fork prefix {len(forks)} × {median(forks) / 1000:.0f} KB"
    return added / 1000, baseline


def dream(talk):
    seconds, printed = timed(talk.say, "/dream")
    assert "2 merged" in printed, printed
    return seconds


def tokens():
    for size, target in ((60, 25), (1_000, 40), (10_000, 40)):
        with rig(size) as (host, api):
            whole = sum(map(len, contents(host.memory).values()))
            talk = warmed(host, **NO_SAVES)
            dream(talk)
            added, baseline = sent(api, whole)
            row(f"Bytes added by a first dream, {size:,} memories", added, 250, "KB", baseline)

            mark_as_read(host)
            for path in sorted(host.memory.glob("project_*.md"))[:4]:
                path.write_bytes(path.read_bytes() + b"One more fact, learnt today.\n")
            api.on(PLAN, {})
            api.requests.clear()
            talk.say("/dream")
            added, baseline = sent(api, whole)
            row(f"Bytes added by a dream after four changes, {size:,} memories", added, target, "KB", baseline)
    for size, target in ((60, 25), (1_000, 40), (10_000, 40)):
        with rig(size) as (host, api):
            whole = sum(map(len, contents(host.memory).values()))
            # In the folder's own words, so that the writer is shown as many memories as it ever is.
            typed = "From now on: " + " ".join((host.memory / "MEMORY.md").read_text("utf-8").split()[:40])
            api.on(MAIN, "A paragraph of an answer. " * 40)
            api.on(JUDGE, "UPDATE: the new rule")
            api.on(WRITER, {"write": [{"name": "rule.md", "content": memory("rule", "The new rule.")}]})
            host.say(typed, MEMORY_FORK_WAIT="1")
            assert (host.memory / "rule.md").exists()
            added, baseline = sent(api, whole)
            row(f"Bytes added by a save, {size:,} memories", added, target, "KB", baseline)


def latency():
    """Any plugin that hooks a call pays the host's trip to the hook, so a call's target is over an empty hook."""
    for what, over_nothing, over_empty_hook, bare in added_times():
        baseline = f"{bare:.0f} ms with no plugin"
        if what == TURN:
            row(f"Time added to {what} (± {over_nothing.error:.1f})", over_nothing.mean, 5, "ms", baseline)
        else:
            baseline += f"; {over_nothing.mean:.1f} ± {over_nothing.error:.1f} ms more with dream-pass"
            label = f"Time added to {what}, over an empty hook (± {over_empty_hook.error:.1f})"
            row(label, over_empty_hook.mean, 1, "ms", baseline)


def speed():
    with rig(plugin=None) as (host, _):
        talk = warmed(host)
        baseline = f"{median(timed(talk.say, '/cost')[0] for _ in range(5)):.3f} s for a built-in command"
    for size, target in ((100, 0.6), (1_000, 1.5), (10_000, 12)):
        times = []
        for _ in range(7):
            with rig(size) as (host, _):
                times.append(dream(warmed(host, **NO_SAVES)))
        row(f"`/dream`, {size:,} memories", median(times), target, "s", baseline)


def footprint():
    for size, target in ((100, 60), (10_000, 250)):
        with rig(size) as (host, _):
            talk = warmed(host, **NO_SAVES)
            with peak_memory(host) as peak:
                dream(talk)
            row(f"Peak memory, {size:,} memories", peak(), target, "MB", f"the folder is {size * 2.5 / 1000:g} MB")
    with rig(100) as (host, _):
        talk = host.conversation()
        talk.say("Hello.")
        dream(talk)
        time.sleep(3)
        row("Processes between jobs", len(host.workers()), 0, "", "")


def evidence():
    with rig(100) as (host, _):
        without = dream(warmed(host, **NO_SAVES))
    with rig(100) as (host, api):
        talk = warmed(host, **NO_SAVES)
        write_transcripts(host.memory.parent, 500)
        with peak_memory(host) as peak:
            seconds = dream(talk)
        assert "failing test" in api.ours[0].prompt
        row(
            "Evidence from 500 MB of transcripts",
            seconds - without,
            3,
            "s",
            f"{without:.2f} s with none; peak {peak():.0f} MB",
        )


def refusals():
    """Under a cap of 400 MB of address space and 10 seconds."""

    def capped(host, *words):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (400_000_000, 400_000_000))

        command = [sys.executable, host.plugin / "hooks" / "run.py", *words]
        done = subprocess.run(
            command, env=host.env, cwd=host.project, preexec_fn=cap, timeout=10, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    with rig(4) as (host, _):
        with (host.memory / "huge.md").open("wb") as file:
            file.truncate(2_000_000_000)
        for what, words, expected in (
            ("A 2 GB memory is left alone", ["check"], "over 1 MB"),
            ("A 2 GB plan is refused", ["run", "--plan", host.memory / "huge.md"], "over 5 MB"),
        ):
            seconds, printed = timed(capped, host, *words)
            assert expected in printed, printed
            row(what, seconds, 10, "s", "under a 400 MB cap")
        write(host.memory, {f"m{number}.md": "x" for number in range(60_000)})
        seconds, printed = timed(capped, host, "run")
        assert "which is the limit" in printed, printed
        row("60,000 memories are refused", seconds, 10, "s", "under a 400 MB cap")


PARTS = {part.__name__: part for part in (tokens, latency, speed, footprint, evidence, refusals)}

print("| | Measured | Target | Baseline |\n|---|---|---|---|")
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
