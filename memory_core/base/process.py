"""Settings for a process that does one short job. Only the entry points call this, and before they import the rest."""

import gc
import sys
from types import ModuleType


def begin() -> None:
    # A job makes few cycles, and most of its objects are the modules' own. Only a large one is worth a collection.
    gc.set_threshold(1_000_000)
    _leave_out_pydantics_plugins()


def end(status: int) -> int:
    """On its way out, Python would search every object for cycles, only to free memory that is about to go."""
    gc.freeze()
    return status


def _leave_out_pydantics_plugins() -> None:
    """A plugin would be shown every memory, and the search for them imports a parser of e-mail.

    PYDANTIC_DISABLE_PLUGINS is read only after that import. If pydantic renames its loader, this does nothing.
    """
    loader = ModuleType("pydantic.plugin._loader")
    vars(loader)["get_plugins"] = tuple
    sys.modules.setdefault(loader.__name__, loader)
