"""Python's end of the conversation with the relay: JSON, one message to a line."""
