"""What a change is, the checks, and composing changes into files. Nothing here reads or writes a disk."""
