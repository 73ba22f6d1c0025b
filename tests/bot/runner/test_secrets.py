import pytest

from bot.doctor.exposure import check_secrets


@pytest.mark.parametrize(
    ("file", "text", "found"),
    [
        ("config/wakeline/app.env", "GITHUB_PRIVATE_KEY=hush", "GITHUB_PRIVATE_KEY in"),
        (".env", "\ufeffWAKELINE_ANSWER_TOKEN=lead=hush\r\n", "WAKELINE_ANSWER_TOKEN in"),
        (".env", "GITHUB_PRIVATE_KEY_FILE=app.pem", "the App's key in"),
        (".env", "GITHUB_PRIVATE_KEY_FILE=gone.pem", None),
        (".env", "GH_TOKEN=hush\nWAKELINE_ANSWER_TOKEN=", None),
    ],
)
def test_secrets_that_an_agent_could_read_are_named(tmp_path, monkeypatch, file, text, found):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config/wakeline").mkdir(parents=True)
    (tmp_path / "app.pem").write_text("hush")
    (tmp_path / file).write_text(text)

    result = check_secrets()

    assert result.status == ("warning" if found else "ok")
    assert not found or f"{found} {tmp_path}" in result.message
    assert "hush" not in result.message
