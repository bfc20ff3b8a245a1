"""What `move` needs of `erasing`."""

from memory_core.store.erasing.memory import forget_again

__all__ = ["forget_again"]
