"""The launcher's environment: what it holds, where it goes, and when it is rebuilt."""

import os
import re
import shutil
import sys
from pathlib import Path

import environment
import pytest

from tests.support import tools
from tests.support.api import PLAN
from tests.support.folders import fill, write
from tests.support.host import INSTALL_ENVIRONMENT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these take an environment apart by its POSIX layout")


@pytest.fixture
def run(host):
    del host.env["DREAM_PASS_PYTHON"]
    host.env |= INSTALL_ENVIRONMENT
    fill(host.memory, a="Alpha.", b="Beta.")
    python = Path(sys.base_prefix) / "bin" / "python3"
    (host.bin / "python3").symlink_to(python)
    return lambda *words: host.run([python, host.plugin / "hooks" / "run.py", *words])


def pins(path):
    return set(re.split(r"(?m)^(?=\S)", path.read_text("utf-8"))) - {""}


def test_the_plugins_pins_are_among_the_full_ones():
    assert pins(environment.FOR_THE_PLUGIN) < pins(environment.WITH_THE_SDK)


def test_the_sdk_comes_with_the_first_use_of_a_model_and_settings_that_redirect_pip_do_not(host, run, api):
    elsewhere = host.scratch / "elsewhere"
    redirects = "".join(f"{key} = {elsewhere}\n" for key in ("target", "prefix", "root"))
    write(host.home, {".config/pip/pip.conf": f"[install]\nuser = true\n{redirects}"})

    first = run("check")
    assert first.returncode == 0 and "fetching pydantic" in first.stderr, first
    assert host.find("anthropic") == [] and not elsewhere.exists()

    api.on(PLAN, {"removed": [{"file": "b.md"}]})
    second = run("run", "--model", "some-model")
    assert "installing the anthropic package" in second.stderr and "1 removed" in second.stdout, second
    assert "installing" not in run("run", "--model=some-model").stderr


def test_the_rest_of_pips_configuration_holds(host, run):
    write(host.home, {".config/pip/pip.conf": "[global]\nno-index = true\n"})
    assert "Check your network or package index" in run("check").stderr


@pytest.fixture
def with_uv(host):
    """For a test that builds twice, and that is not about the installer."""
    (host.bin / "uv").symlink_to(tools.program("uv"))


def test_an_environment_that_stops_working_is_rebuilt(host, run, with_uv):
    run("check")
    [home] = host.find("env-*")

    # As Windows' launcher does when the Python that it points at has gone.
    (home / "bin" / "python").unlink()
    (write(home, {"bin/python": "#!/bin/sh\nexit 103\n"}) / "bin" / "python").chmod(0o755)
    done = run("check")
    assert done.returncode == 0 and "rebuilding" in done.stderr, done
    assert run("check").stderr == ""


def test_an_upgrade_of_python_under_an_open_conversation_loses_no_command(host, run, with_uv):
    talk = host.conversation()
    assert "No findings" in talk.say("/dream check")
    host.wait_for_jobs()

    # A newer Python looks for its packages in a directory that is not there.
    [home] = host.find("env-*")
    shutil.rmtree(home / "lib")
    assert "No findings" in talk.say("/dream check")
