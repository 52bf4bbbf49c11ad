"""The secret under which API keys are sealed."""

from impasto.models.vault import Vault


def test_a_blank_secret_in_the_environment_leaves_the_file_as_it_is(tmp_path, monkeypatch):
    vault, url = Vault(tmp_path / "secret.key"), "https://models.example"
    monkeypatch.delenv("IMPASTO_SECRET_KEY", raising=False)
    first = vault.seal("first", url)
    monkeypatch.setenv("IMPASTO_SECRET_KEY", "\r")
    second = vault.seal("second", url)
    assert (vault.open(first, url), vault.open(second, url)) == ("first", "second")
