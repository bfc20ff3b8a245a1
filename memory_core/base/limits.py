"""The limits that the docs state."""

MEMORIES = 20_000
FILE_BYTES = 1_000_000
# An entry for each memory is more than a memory may hold.
INDEX_FILE_BYTES = 10_000_000
INDEX_FILE_LINES = 100_000
FOLDER_BYTES = 200_000_000
REQUEST_BYTES = 250_000
PLAN_BYTES = 5_000_000

# Claude Code loads this much of MEMORY.md and cuts the rest. Units are UTF-16's.
INDEX_LINES = 200
INDEX_UNITS = 25_000
ENTRY_CHARACTERS = 200
