"""What is not in the folder yet: turns to be saved, changes in review, and the last preview."""
