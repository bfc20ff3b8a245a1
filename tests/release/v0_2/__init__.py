"""What release 0.2.0 (ca9e318) added to the promises of the folder above, and what it left on users' disks."""
