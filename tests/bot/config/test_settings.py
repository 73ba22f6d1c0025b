import os
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import Field

from bot.client.linear import Linear, LinearSettings
from bot.config.env_files import app_file, load_app_settings, load_settings, settings_to_save
from bot.config.environment import EnvSettings, SettingsError
from bot.config.settings import Settings
from bot.notify.phone import Phone
from bot.web.setup.credentials import require_writable, save
from tests.bot.github.http.scripted import private_key


class Feature(EnvSettings):
    batch_size: int = Field(default=1, description="How many at once.")


@pytest.fixture(autouse=True)
def clean_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in Settings.variables():
        monkeypatch.delenv(name, raising=False)


def test_every_variable_is_described():
    assert all(Settings.variables().values())
    assert {"GH_TOKEN", "GITHUB_TOKEN", "PORT", "WAKELINE_REPOS"} <= Settings.variables().keys()


def test_the_environment_outranks_dotenv_unless_it_is_empty(monkeypatch):
    lines = ["\ufeffPORT=1", "WAKELINE_ACTOR=dev", "WAKELINE_REPOS=a/b, c/d,", "OTHER=x"]
    Path(".env").write_text("\r\n".join([*lines, "WAKELINE_LOG_LEVEL=DEBUG"]), "utf-8")
    monkeypatch.setenv("WAKELINE_ACTOR", "qa")
    monkeypatch.setenv("PORT", "")
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", " ")
    settings = load_app_settings()
    assert (settings.port, settings.actor, settings.repos) == (1, "qa", ("a/b", "c/d"))
    assert (settings.webhook_secret, settings.log_level) == (None, "debug")


def test_a_mapping_shuts_out_the_machine_for_features_too(monkeypatch):
    Path(".env").write_text("PORT=1\n")
    monkeypatch.setenv("GH_TOKEN", "outside")
    monkeypatch.setenv("WAKELINE_BATCH_SIZE", "2")
    settings = Settings.of({"WAKELINE_BATCH_SIZE": "3", "WAKELINE_ACTOR": ""})
    assert (settings.port, settings.token, settings.actor) == (3000, None, None)
    assert settings.section(Feature).batch_size == 3
    assert load_settings().section(Feature).batch_size == 2


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "hunter2"),
        ("WAKELINE_REPOS", "acme/app,hunter2"),
        ("WAKELINE_WRITE_INTERVAL", "-1"),
        ("WAKELINE_SWEEP_INTERVAL", "inf"),
        ("WAKELINE_LOG_FORMAT", "hunter2"),
        ("GITHUB_API_URL", "hunter2.example"),
        ("GITHUB_API_URL", "https://dev:hunter2@git.example"),
    ],
)
def test_a_wrong_value_is_one_line_that_names_only_the_variable(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=rf"^{name} is not valid.*Correct it.*\Z") as raised:
        load_app_settings()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("api", "graphql", "web"),
    [
        ("", "https://api.github.com/graphql", "https://github.com"),
        ("https://api.example/api/v3/", "https://api.example/api/graphql", "https://api.example"),
        ("https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql", "https://acme.ghe.com"),
        ("http://127.0.0.1:81", "http://127.0.0.1:81/graphql", "http://127.0.0.1:81"),
    ],
)
def test_the_other_addresses_follow_from_the_api_s(api, graphql, web):
    settings = Settings.of({"GITHUB_API_URL": api})
    assert (settings.graphql_url, settings.web_url) == (graphql, web)


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\\r\\n"])
@pytest.mark.parametrize("variable", ["GITHUB_PRIVATE_KEY", "GITHUB_PRIVATE_KEY_FILE"])
def test_a_key_reads_however_its_lines_are_broken(variable, line_break):
    text = private_key().replace("\n", line_break)
    Path("app.pem").write_bytes(text.encode("utf-8-sig"))
    value = "app.pem" if variable.endswith("FILE") else text
    settings = Settings.of({"GITHUB_APP_ID": 7, variable: value})
    credentials = settings.app_credentials()
    expected = load_pem_private_key(private_key().encode(), None).private_numbers()
    assert (credentials.app_id, credentials.private_key.private_numbers()) == ("7", expected)
    assert "BEGIN" not in repr(settings) + repr(credentials)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"GITHUB_APP_ID": "", "GITHUB_PRIVATE_KEY": "hunter2"}, "GITHUB_APP_ID is not set"),
        ({}, "GITHUB_PRIVATE_KEY is not set"),
        ({"GITHUB_PRIVATE_KEY": "hunter2"}, "GITHUB_PRIVATE_KEY does not hold"),
        ({"GITHUB_PRIVATE_KEY_FILE": "hunter2"}, "GITHUB_PRIVATE_KEY_FILE cannot be read"),
    ],
)
def test_half_an_app_says_what_is_missing(given, complaint):
    settings = Settings.of({"GITHUB_APP_ID": "7"} | given)
    assert settings.has_app
    with pytest.raises(SettingsError, match=complaint) as raised:
        settings.app_credentials()
    assert "hunter2" not in str(raised.value)


def test_gh_token_outranks_github_token(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "second")
    monkeypatch.setenv("GH_TOKEN", "")
    assert load_settings().personal_token() == "second"
    monkeypatch.setenv("GH_TOKEN", "first\n")
    assert load_settings().personal_token() == "first"


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for gh is a shell script")
@pytest.mark.parametrize(("api", "host"), [("", "github.com"), ("https://g.test/api/v3", "g.test")])
def test_with_no_token_gh_is_asked_about_the_right_host(api, host):
    Path("gh").write_text('#!/bin/sh\necho "$@"\n')
    Path("gh").chmod(0o755)
    assert Settings.of({"GITHUB_API_URL": api}).personal_token() == f"auth token --hostname {host}"


@pytest.mark.parametrize("token", ["", "two\nlines"])
def test_a_missing_or_mangled_token_names_the_variable(token):
    with pytest.raises(SettingsError, match="GH_TOKEN"):
        Settings.of({"GH_TOKEN": token}).personal_token()


@pytest.mark.parametrize(
    "text",
    [
        b"PORT=unix:/run/site.sock",
        b"GITHUB_TOKEN=theirs\nGH_TOKEN=theirs",
        b"GH_TOKEN=theirs",
        b"DATABASE_URL=postgres://${USER}@db",
        b"GITHUB_APP_ID=7\nGITHUB_PRIVATE_KEY=theirs",
        b"WAKELINE_SWEEP_INTERVAL=never",
        b"NAME=caf\xe9\n\xff\xfe not = = a 'line",
    ],
)
def test_a_project_s_own_variables_are_not_ours(monkeypatch, capsys, text):
    monkeypatch.setenv("GITHUB_TOKEN", "mine")
    Path(".env").write_bytes(b"WAKELINE_ACTOR=dev\nWAKELINE_REPOS=a/b\n" + text)
    ours = {"GH_TOKEN": "mine", "WAKELINE_ACTOR": "dev", "WAKELINE_REPOS": "a/b"}
    assert dict(load_settings()) == dict(Settings.of(ours))
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_a_dotenv_that_is_no_file_is_passed_over(make):
    make(".env")
    assert load_settings().actor is None


def log_in_with_gh():
    Path("gh").write_text('#!/bin/sh\necho "of-$4"\n')
    Path("gh").chmod(0o755)


def test_a_dotenv_written_for_wakeline_alone_counts_whole():
    log_in_with_gh()
    ours = {"GH_TOKEN": "mine", "GITHUB_API_URL": "https://g.test/api/v3"}
    ours |= {"LINEAR_API_KEY": "key", "WAKELINE_APP_SLUG": "ours"}
    save(Path(".env"), ours)
    settings = load_settings()
    assert (dict(settings), settings.personal_token()) == (dict(Settings.of(ours)), "mine")
    assert settings.section(LinearSettings).linear_key.get_secret_value() == "key"


@pytest.mark.parametrize("name", ["GH_TOKEN", "GITHUB_TOKEN"])
@pytest.mark.parametrize("rest", ["", "WAKELINE_ACTOR=dev\nDATABASE_URL=db"])
def test_a_project_s_secrets_are_passed_over_aloud(capsys, name, rest):
    log_in_with_gh()
    Path(".env").write_text(f"{name}=theirs\nLINEAR_API_KEY=theirs\n{rest}")
    assert load_settings().personal_token() == "of-github.com"
    assert not Linear(load_settings().section(LinearSettings)).configured
    said = "{} in .env: not used. If it is yours, export it.\n"
    assert capsys.readouterr().err == said.format(name) + said.format("LINEAR_API_KEY")


@pytest.mark.parametrize("name", ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN"])
def test_an_exported_token_goes_to_neither_host_while_only_dotenv_names_one(monkeypatch, name):
    log_in_with_gh()
    Path(".env").write_text("GITHUB_API_URL=https://g.test/api/v3")
    assert load_settings().personal_token() == "of-g.test"
    monkeypatch.setenv(name, "mine")
    with pytest.raises(SettingsError, match=rf"{name} to g.test. Export GITHUB_API_URL"):
        load_settings().personal_token()
    monkeypatch.setenv("GITHUB_API_URL", "https://api.github.com")
    assert load_settings().personal_token()


def test_a_dotenv_cannot_have_gh_s_token_sent_in_the_clear():
    log_in_with_gh()
    Path(".env").write_text("GITHUB_API_URL=http://api.github.com")
    with pytest.raises(SettingsError, match="Export GITHUB_API_URL"):
        load_settings().personal_token()


def test_a_dotenv_cannot_say_where_an_exported_linear_key_goes(monkeypatch):
    monkeypatch.setenv("LINEAR_API_KEY", "mine")
    Path(".env").write_text("WAKELINE_LINEAR_URL=http://127.0.0.1:9000")
    with pytest.raises(SettingsError, match="Export WAKELINE_LINEAR_URL"):
        Linear(load_settings().section(LinearSettings))


@pytest.mark.parametrize(
    ("load", "name"),
    [
        (load_settings, "WAKELINE_SESSION"),
        (load_app_settings, "GITHUB_WEBHOOK_SECRET"),
        (load_app_settings, "WAKELINE_ANSWER_TOKEN"),
    ],
)
def test_a_reference_is_neither_expanded_nor_taken_for_the_value(monkeypatch, load, name):
    monkeypatch.setenv("GH_TOKEN", "mine")
    Path(".env").write_text(name + "=${GH_TOKEN}")
    with pytest.raises(SettingsError, match=f"Write the value out, or export {name}"):
        load()
    monkeypatch.setenv(name, "exported")
    load()


def test_a_dotenv_cannot_say_where_an_exported_telegram_token_goes(monkeypatch):
    monkeypatch.setenv("WAKELINE_CHANNELS", "lead=tgram://1:mine/2")
    Path(".env").write_text("WAKELINE_TELEGRAM_API_URL=http://127.0.0.1:9000")
    with pytest.raises(SettingsError, match="Export WAKELINE_TELEGRAM_API_URL"):
        Phone.of(load_app_settings())


def test_a_path_may_start_from_home(monkeypatch):
    monkeypatch.setenv("HOME", "/home/dev")
    Path(".env").write_text("GITHUB_APP_ID=7\nGITHUB_PRIVATE_KEY_FILE=${HOME}/app.pem")
    assert load_app_settings().private_key_file == Path("/home/dev/app.pem")


def test_a_project_s_port_does_not_stop_the_setup_page():
    Path(".env").write_text("PORT=unix:/run/site.sock")
    assert (load_app_settings().port, settings_to_save()) == (3000, {})


def test_personal_commands_pass_over_the_server_s_variables(monkeypatch):
    save_app()
    monkeypatch.setenv("PORT", "unix:/run/site.sock")
    monkeypatch.setenv("GITHUB_PRIVATE_KEY", "exported")
    assert dict(load_settings()) == dict(Settings.of({}))


def save_app():
    require_writable(app_file())
    save(app_file(), {"GITHUB_APP_ID": "7", "GITHUB_PRIVATE_KEY": private_key()})


def test_a_project_has_no_say_over_the_saved_app(capsys):
    save_app()
    lines = "PORT=unix:/a", "GITHUB_API_URL=https://elsewhere.example", "GITHUB_APP_ID=8"
    Path(".env").write_text("\n".join([*lines, "WAKELINE_ACCOUNTS=stranger"]))
    settings = load_app_settings()
    assert (settings.app_credentials().app_id, settings.port) == ("7", 3000)
    assert (settings.api_url, settings.accounts) == ("https://api.github.com", frozenset())
    assert "WAKELINE_ACCOUNTS in .env: not used" in capsys.readouterr().err


def test_a_dotenv_that_holds_an_app_still_counts_and_is_not_mixed_with_the_saved_one():
    save_app()
    Path(".env").write_text("GITHUB_APP_ID=8\nGITHUB_PRIVATE_KEY_FILE=app.pem\nPORT=1")
    settings = load_app_settings()
    assert (settings.app_id, settings.port, settings.private_key) == ("8", 1, None)


@pytest.mark.parametrize("address", ["https://elsewhere.example", "http://127.0.0.1:9000"])
def test_a_dotenv_cannot_say_where_an_exported_key_signs_in(monkeypatch, address):
    Path(".env").write_text(f"GITHUB_API_URL={address}")
    monkeypatch.setenv("GITHUB_APP_ID", "7")
    monkeypatch.setenv("GITHUB_PRIVATE_KEY", private_key())
    with pytest.raises(SettingsError, match=r"GITHUB_PRIVATE_KEY to .*GITHUB_API_URL"):
        load_app_settings().app_credentials()
    monkeypatch.setenv("GITHUB_API_URL", address)
    assert load_app_settings().app_credentials().app_id == "7"
