"""What a command line does, as far as its words tell.

`reading` splits it into commands, `programs` finds what those start, `commands` compares that with a pattern,
and `stand_ins` finds the edits, reads and fetches that other tools would have made.
"""
