"""How well a forgotten fact is kept out, and what `forget` costs."""
