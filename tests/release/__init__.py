"""What release 0.1.0 (aafe9d5) promised in docs/commands.md, and what it left on users' disks.

These tests import none of the product. They look at exit codes, files and JSON, never at wording, and allow new keys
and kinds. A change that needs one of them edited breaks a promise to users.
"""
