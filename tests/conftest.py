import pytest
from running import command
from scripted import Server


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    assert command("silic", "simulate", folder, "--people", 600, "--seed", 3).returncode == 0
    return folder


@pytest.fixture
def server(monkeypatch):
    server = Server()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-secret")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    yield server
    server.close()
