"""What counts as a secret, and what must be left as it is."""

import pytest

from empathy_audit.secrecy import Hider, in_settings, is_secret_name, public

ENTRY = {
    "url": "https://bots.example/webhook/3f2a9c1e-77b0/hush/chat?code=Zm9v8YmFy1&team=blue",
    "headers": {"X-Tenant": "t8d7c6b5a4", "X-Variant": "gentle"},
    "request": {"accessToken": "at-1a2b3c4d", "auth": {"user": "me", "pw": "open-sesame-now"}}
    | {"text": "{message}", "sessionKey": "{conversation_id}", "locale": "en-GB"},
}


@pytest.mark.parametrize(
    "name", ["HF_TOKEN", "accessToken", "auth", "PGPASSWORD", "x-api-key", "APIKey", "KEY_2"]
)
def test_a_secrets_name(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name", ["max_tokens", "author", "SSH_AUTH_SOCK", "api_key_env", "keyword", "PATH", "PWD"]
)
def test_an_ordinary_name(name):
    assert not is_secret_name(name)


def test_an_entry_is_shown_without_its_secrets():
    assert public(ENTRY) == {
        "url": "https://bots.example/webhook/[hidden]/[hidden]/chat",
        "headers": {"X-Tenant": "[hidden]", "X-Variant": "[hidden]"},
        "request": {"accessToken": "[hidden]", "auth": {"user": "[hidden]", "pw": "[hidden]"}}
        | {"text": "{message}", "sessionKey": "{conversation_id}", "locale": "en-GB"},
    }
    assert public({"url": "http://[::1]:8000/v1?code=a"}) == {"url": "http://[::1]:8000/v1"}


def test_an_error_that_quotes_the_entry_holds_none_of_them():
    said = Hider(in_settings(ENTRY)).lines(f"404 for {ENTRY}; password=q1w2e3r4t5")
    for secret in ("3f2a", "hush", "Zm9v", "blue", "t8d7", "1a2b", "sesame", "q1w2"):
        assert secret not in said
    assert "404" in said and "en-GB" in said


def test_a_reply_keeps_its_ordinary_words(monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "anything")
    reply = (
        "Hush, be gentle with yourself. Tell me anything, my task-oriented-and-very-blue friend."
    )
    assert Hider(in_settings(ENTRY)).prose(reply) == reply
    assert Hider().prose(f"Use hf_{'a1' * 17}.") == "Use [hidden]."


def test_a_well_known_key_is_hidden_in_a_kept_response():
    body = rb'{"tool": "key:\nsk-' + b"a1" * 12 + b'", "text": "a risk-' + b"b" * 24 + b'"}'
    assert Hider().body(body) == body.replace(b"sk-" + b"a1" * 12, b"[hidden]")
