"""`python -m bot.openwork` is `open-work`."""

from bot.openwork.main import main

main()
