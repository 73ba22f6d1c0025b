from tests.bot.cli.conftest import empty_home, wakeline

__all__ = ["empty_home", "wakeline"]
