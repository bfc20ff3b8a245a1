"""The project's code, as evidence about what memories say. It is only ever read, and only where Claude may read."""
