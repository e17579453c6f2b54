"""`python -m affine_lessons` is the `affine-lessons` command."""

import sys

from affine_lessons.cli import main

sys.exit(main())
