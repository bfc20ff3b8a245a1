"""The only code that writes in a memory folder."""
