import subprocess

import pytest

from bot.client.names import read_item, read_repo
from contracts.core.base import InputError

ADDRESSES = [
    "https://github.com/Acme/App",
    "https://github.com/acme/app.git/",
    "https://user:token@ghe.example.com:8443/acme/app.git",
    "git@github.com:acme/app.git",
    "ssh://git@github.com:22/acme/app",
]


def make_clone(**remotes):
    subprocess.run(["git", "init", "-q"], check=True)
    for name, url in remotes.items():
        subprocess.run(["git", "remote", "add", name, url], check=True)


@pytest.mark.parametrize("text", [" Acme/App ", *ADDRESSES])
def test_a_repository_is_read_however_it_is_pasted(text):
    assert read_repo(text) == "acme/app"


@pytest.mark.parametrize("text", ["", "app", "a/b/c", "acme/..", "acme/app#1"])
def test_anything_else_is_told_the_right_form(text):
    with pytest.raises(InputError, match="owner/name"):
        read_repo(text)


@pytest.mark.parametrize("url", ADDRESSES)
def test_a_number_is_enough_inside_a_clone(empty_home, url):
    make_clone(origin=url)
    assert str(read_item("12")) == str(read_item("#12")) == "acme/app#12"
    assert read_repo(None) == "acme/app"
    assert str(read_item("acme/lib#3")) == "acme/lib#3"


def test_in_a_fork_a_number_means_upstream(empty_home):
    make_clone(origin="git@github.com:dev/app.git", upstream="git@github.com:acme/app.git")
    assert str(read_item("12")) == "acme/app#12"


def test_elsewhere_a_number_is_not_enough(empty_home):
    make_clone(origin="mirrors/app")
    with pytest.raises(InputError, match="owner/name#12"):
        read_item("12")
