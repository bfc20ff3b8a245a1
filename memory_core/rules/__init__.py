"""Rules: a memory's words, shown at the moment when Claude is about to go against them.

A model proposes a pattern (`proposed`), code tests and replays it (`offering`), and the user switches it on (`book`).
The relay passes on only the calls that hold a rule's words (`sieve`), and `deciding` says what becomes of those.
"""
