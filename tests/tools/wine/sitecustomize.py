"""Hides from Python what Wine 8 does not implement. Python has a fallback for each."""

import _winapi
import sys

del _winapi.CopyFile2
sys.modules["_wmi"] = None
