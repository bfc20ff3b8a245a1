"""The history: each run's record and backup, one memory's trail through them, undo, and pruning."""
