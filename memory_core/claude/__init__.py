"""What Claude Code keeps: where the folder is, settings, instructions and transcripts."""
