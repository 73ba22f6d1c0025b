from tests.bot.client.conftest import as_dev, home, linear, program, scratch_home  # noqa: F401
