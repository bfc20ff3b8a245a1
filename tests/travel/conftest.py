import json
import os
from contextlib import contextmanager

import pytest

from memory_core.claude import locate
from memory_core.store import archive
from memory_core.store.folder import Store
from tests.support.front_ends import User


class Machine:
    """A home of its own, with one project in it to begin with."""

    def __init__(self, home):
        self.home = home
        self.project = home / "code" / "shop"
        self.project.mkdir(parents=True)

    @property
    def folder(self):
        return self.folder_of(self.project)

    @property
    def waiting(self):
        return Store(self.folder).inbox.load().items

    @property
    def archived(self):
        with self.using():
            return [each.words for each in archive.listed(Store(self.folder))]

    def folder_of(self, project):
        return self.home / ".claude" / "projects" / locate.slug(project) / "memory"

    @contextmanager
    def using(self, cwd=None):
        with pytest.MonkeyPatch.context() as patch:
            for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
                patch.setenv(name, str(self.home))
            patch.setenv("CLAUDE_CONFIG_DIR", str(self.home / ".claude"))
            patch.chdir(cwd or self.project)
            yield User()

    def shell(self, *words, cwd=None, typed=""):
        with self.using(cwd) as user:
            return user.shell(*words, typed=typed)

    def do(self, *words, cwd=None):
        shown = self.shell(*words, cwd=cwd)
        assert shown.code == 0, shown.text
        return shown.text

    def json(self, *words, cwd=None):
        text = self.shell(*words, "--json", cwd=cwd).text
        return json.loads(text[text.index("{") :])

    def send_to(self, other, *flags):
        """Export here and import there."""
        path = self.home / "out.zip"
        self.do("export", path)
        return other.do("import", path, *flags)

    def last_run(self):
        return next(iter(Store(self.folder).history)).run


@pytest.fixture
def laptop(tmp_path):
    return Machine(tmp_path.resolve() / "laptop")


@pytest.fixture
def desktop(tmp_path):
    return Machine(tmp_path.resolve() / "desktop")


on_posix = pytest.mark.skipif(os.name == "nt", reason="it needs names or links that Windows lacks")
