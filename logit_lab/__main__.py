import sys

from logit_lab.cli import main

sys.exit(main())
