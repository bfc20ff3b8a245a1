"""The one door into a memory folder, and all that makes a commit safe against crashes, editors and sync tools."""
