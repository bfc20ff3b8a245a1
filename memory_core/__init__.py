"""What both halves share: the folder, the checks, the store, the model port and the screen."""
