"""Merging one memory folder into another: from another machine's zip, or from a project's old place.

`lineage` says which side changed a file, `merging` decides what becomes of each, and `joining` does the same for
the lines of an index.
"""
