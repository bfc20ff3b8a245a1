"""Memory on its way between two folders: from another machine's zip, or from a project's old place.

    export   folder ──ancestry──▶ zipping ─▶ ZIP
    import   ZIP ─▶ unzipping ──┐
                                ├──▶ merge ─▶ one run through the door, items in review, and the archive
    move     old folder ────────┘
                 └─ old_folder ─▶ history, records, attachments and dot-folders

`changes/merge/` decides what becomes of each file, from the versions that `ancestry` says each side has had.
`preferences` keeps the promoted lines that a zip brought, until the user has answered each.
"""
