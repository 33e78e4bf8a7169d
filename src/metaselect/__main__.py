import sys

from metaselect.cli.main import main

sys.exit(main())
