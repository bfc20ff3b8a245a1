"""memory-fork: saving what each turn taught, in the background."""
