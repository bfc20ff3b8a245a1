"""Dream Pass: consolidating the memory folder, and the command line."""

__version__ = "0.3.0"
