"""What this machine keeps about a folder in our state. Losing any of it loses no text."""
