import sys

from dream_pass.cli import main

sys.exit(main())
