"""Both kinds of error in finding secrets, and the time that masking takes."""
