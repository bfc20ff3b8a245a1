"""`dream-pass`, from whichever copy is on the path, with its clock set to the moment that is the first argument."""

import importlib
import sys
import time
from datetime import datetime

moment = datetime.fromisoformat(sys.argv[1])
ahead = time.time() - moment.timestamp()
real_time = time.time
# `date.today` asks this function.
time.time = lambda: real_time() - ahead

try:
    values = importlib.import_module("memory_core.base.values")
except ModuleNotFoundError:  # Release 0.1.0 keeps its clock here.
    values = importlib.import_module("memory_core.values")
values.now = lambda: moment

sys.exit(importlib.import_module("dream_pass.cli").main(sys.argv[2:]))
