import sys

from eigenflow.cli.main import main

sys.exit(main())
