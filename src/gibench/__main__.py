"""`python -m gibench`."""

from gibench.cli.main import main

main()
