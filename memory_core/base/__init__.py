"""What any part may use: errors, limits, text, secrets, and our own small files."""
