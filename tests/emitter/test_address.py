import pytest

from floor_contract.errors import BadInput
from floor_emitter.address import named_url, resolve


def test_the_flag_outranks_our_variable_which_outranks_the_npm_clients(monkeypatch):
    assert named_url() is None
    assert resolve().url == "http://127.0.0.1:7878"
    monkeypatch.setenv("CHATBUS_ENDPOINT", "https://bus.example/api/messages")
    monkeypatch.setenv("CHATBUS_TOKEN", "theirs")
    assert (resolve().url, resolve().token) == ("https://bus.example", "theirs")
    monkeypatch.setenv("GRANITE_FLOOR_URL", "http://floor.example:8000/")
    monkeypatch.setenv("GRANITE_FLOOR_TOKEN", "ours\n")
    assert (resolve().url, resolve().token) == ("http://floor.example:8000", "ours")
    assert resolve("http://a.example", "given")[::3] == ("http://a.example", "given")


@pytest.mark.parametrize(
    ("endpoint", "url"),
    [
        ("http://a.example:81/hooks/7?x=1", "http://a.example:81"),
        ("https://a.example/floor/api/messages", "https://a.example/floor"),
        ("https://a.example/floor/api/messages?branch=a/b&job=", "https://a.example/floor"),
        ("HTTP://A.example:80/", "http://a.example"),
        ("http://[::1]:7878/api/messages/", "http://[::1]:7878"),
    ],
)
def test_a_server_has_one_spelling(monkeypatch, endpoint, url):
    monkeypatch.setenv("CHATBUS_ENDPOINT", endpoint)
    assert resolve().url == url


def test_a_bus_gets_no_http_token_and_its_password_is_never_shown(monkeypatch):
    monkeypatch.setenv("GRANITE_FLOOR_TOKEN", "for-http")
    address = resolve("nats://me:secret@bus.example")
    assert (address.url, address.token) == ("nats://bus.example:4222", None)
    assert "secret" not in repr(address)


@pytest.mark.parametrize(
    "url",
    ["localhost:7878", "ftp://a", "http://", "http://a:port", "http://a b", "http://u:hunter2@a"],
)
def test_a_bad_url_is_bad_input(url):
    with pytest.raises(BadInput, match="URL") as error:
        resolve(url)
    assert "hunter2" not in str(error.value)


def test_a_token_cannot_start_another_header():
    with pytest.raises(BadInput, match="one line"):
        resolve(token="a\r\nX-Other: b")
