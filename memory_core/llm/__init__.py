"""The model port, prompts, replies and spending."""

# How long a request to each kind of model may take.
SECONDS = {"haiku": 240, "sonnet": 900}
