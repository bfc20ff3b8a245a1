"""The second copy that a sync tool makes when two machines changed one file."""

import re
from collections.abc import Mapping

from memory_core.folder import frontmatter
from memory_core.folder.names import INDEX

_CONFLICT = r"conflict|konflikt|conflit|конфликт|冲突|衝突|競合|충돌"
# What each tool adds to the name, before `.md`.
_MARKS = (
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w+)?",  # Syncthing.
    rf" ?[(（\[](?=[^/]*(?:{_CONFLICT}))[^/]*\d{{4}}-\d\d-\d\d[^/]*[)）\]]",  # Dropbox, Nextcloud, Seafile, Proton.
    r" ?[(\[](?:[^/()]* )?(?:conflicted(?: copy)?|case conflict|selective sync conflict)(?: \(?\d+\)?)?[)\]]",
    r"_conflict-\d{8}-\d{6}",  # ownCloud.
    r"_[^/_]+_\w{3}-\d\d-\d{6}-\d{4}_\w*conflict",  # Synology Drive.
)
# iCloud, Google Drive, Resilio and OneDrive add what a person might add too, so the contents must agree.
_PLAIN_MARKS = (
    r" \d{1,2}| ?\(\d{1,2}\)| ?\[(?i:conflict)[ \d]*\]|\.Conflict\d*"
    r"|-(?:DESKTOP|LAPTOP)-\w+|-[\w’']*[ -]?MacBook[\w -]*"
)


def among(texts: Mapping[str, str]) -> dict[str, str]:
    """The name of each conflicted copy, with the name of the file that it is a copy of."""
    found = {}
    for name in texts:
        if not re.search(r"[ (（\[]|onflict|-DESKTOP-|-LAPTOP-|MacBook", name):
            continue
        if marked := re.fullmatch(rf"(.+?)(?:{'|'.join(_MARKS)})(\.md)", name, re.IGNORECASE):
            found[name] = marked[1] + marked[2]
        elif marked := re.fullmatch(rf"(.+?)(?:{_PLAIN_MARKS})(\.md)", name):
            original = marked[1] + marked[2]
            if original in texts and _is_the_same_memory(original, name, texts):
                found[name] = original
    return found


def _is_the_same_memory(original: str, other: str, texts: Mapping[str, str]) -> bool:
    if other in texts[original].replace("%20", " "):  # Its owner links to it, and so meant it.
        return False
    if original == INDEX or texts[original] == texts[other]:
        return True
    stated = frontmatter.read(texts[original]).get("name")
    return stated is not None and stated == frontmatter.read(texts[other]).get("name")
