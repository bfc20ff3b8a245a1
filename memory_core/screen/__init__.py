"""What the user reads: text reports, and the band and panes that the relay draws."""
