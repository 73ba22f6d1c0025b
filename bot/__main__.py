"""`python -m bot` is `wakeline`."""

from bot.cli.main import main

main()
