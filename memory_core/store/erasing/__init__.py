"""The only code that destroys text. It does so for a memory that the user forgets, and for a secret that they remove.

files     searches and rewrites everything that we store, for any eraser
memory    `forget`: the order of its steps
fact      what a memory says, and how to know that in other words
copies    the eraser of a fact
secret    which runs take a secret out of the folder, and the eraser of that
owed      erasing that is not done yet: a secret after a crash, or copies that wait for the user's yes
"""
