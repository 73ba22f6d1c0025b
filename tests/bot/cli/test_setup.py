import subprocess

from bot.config.env_files import app_file


def test_no_app_is_registered_whose_key_git_would_commit(wakeline):
    subprocess.run(["git", "init", "--quiet"], check=True)
    ran = wakeline("serve", "--port", "0")
    assert (ran.code, "git could commit" in ran.err) == (2, True)
    assert not app_file().exists()
