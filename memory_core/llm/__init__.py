"""The model port, prompts, replies and spending."""
