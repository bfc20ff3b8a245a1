"""Rules: a memory's words, shown at the moment when Claude is about to go against them.

A rule's life, in order:

- `proposed`: a model proposes a pattern, which must pass its own examples.
- `offering`: it is tried on old calls (`replay`), and waits for the user's answer in the `book`.
- `enforcing`: a call that it catches is stopped, or put to the user. `outcomes` reads what Claude did next.
- `following`: it goes where its memory goes, for as long as the `meaning` stays. `carrying` takes it to another
  folder, and `everywhere` to every project.

`matching` says whether a `pattern` catches a call, with the help of `paths` and `shell/`. It knows nothing of the rest.
"""
