from tests.bot.cli.conftest import empty_home, wakeline  # noqa: F401
from tests.bot.cli.test_comment_commands import run  # noqa: F401
from tests.bot.cli.test_doctor import patient  # noqa: F401
