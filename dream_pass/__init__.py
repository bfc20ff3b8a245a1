"""Dream Pass: consolidating the memory folder, and the command line."""
