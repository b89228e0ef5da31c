import sys

from fdagui.cli import main

sys.exit(main())
