"""What a memory folder is: names, headers, the index, links and search."""
