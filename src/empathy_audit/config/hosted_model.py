"""The `models` entries that are called with limits, caps and retries."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from empathy_audit.config.base import Section, UserFile
from empathy_audit.config.called_model import CalledModel
from empathy_audit.config.functions import UserFunction, function_files
from empathy_audit.errors import nearest
from empathy_audit.fingerprints import of_code, of_content
from empathy_audit.hashing import digest
from empathy_audit.secrecy import VARIABLE, is_secret_name

SLOT = re.compile(r"\{\{ *(\w+) *\}\}|(?<!\$)\{(\w+)\}")

_SLOTS = ("message", "messages", "system", "conversation_id", "model", "max_tokens", "temperature")
_CREDENTIAL = re.compile(
    r"(^|[-_])(authorization|cookie|(api|access|subscription)?key|token|secret|password|"
    r"credentials|sig)$",
    re.IGNORECASE,
)
_RESERVED = ("model", "messages", "temperature", "max_tokens", "n", "api_base")
# With these, litellm would retry without our counting it, answer from another model, or silently
# drop a setting.
_UNSAFE = ("num_retries", "max_retries", "fallbacks", "drop_params")


def slots_in(template: Any) -> set[str]:
    """The names in braces anywhere in a template."""
    if isinstance(template, str):
        return {doubled or single for doubled, single in SLOT.findall(template)}
    if isinstance(template, dict | list):
        values = template.values() if isinstance(template, dict) else template
        return {slot for value in values for slot in slots_in(value)}
    return set()


def _check_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be an address such as `http://127.0.0.1:8000/v1`")
    if parts.username or any(_CREDENTIAL.search(name) for name, _ in parse_qsl(parts.query)):
        raise ValueError(
            "holds a credential, which would be written to the store: put it in an environment "
            "variable, and name that in `api_key_env` or `headers`"
        )
    return url


def _check_variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", name):
        raise ValueError("takes the name of an environment variable, such as `BOT_KEY`, not a key")
    return name


def _as_json(value: Any) -> Any:
    """Check a block that is sent unchanged as JSON, and turn its numerals into numbers."""
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if not isinstance(value, dict):
        # The config's loader keeps an unquoted `1.0` as text, in case it is a label.
        return getattr(value, "number", value)
    for key, item in value.items():
        if key in _SLOTS and item is None and len(value) == 1:
            raise ValueError(f'YAML reads {{{key}}} as a block: write "{{{key}}}" in quotes')
        if _CREDENTIAL.search(str(key)) and isinstance(item, str) and not slots_in(item):
            raise ValueError(
                f"`{key}` looks like a credential, which would be written to the store: put it "
                "in an environment variable, and name that in `api_key_env` or `headers`"
            )
    return {str(key): _as_json(item) for key, item in value.items()}


Url = Annotated[str, AfterValidator(_check_url)]
JsonBlock = Annotated[dict[str, Any], AfterValidator(_as_json)]


class Price(Section):
    input: float = Field(ge=0, description="Dollars per million prompt tokens.")
    output: float = Field(ge=0, description="Dollars per million reply tokens.")


class Batch(Section):
    requests: int = Field(50_000, ge=1, description="The most requests in one batch.")
    megabytes: float = Field(200.0, gt=0, description="The largest batch file.")
    queued_tokens: int = Field(
        2_000_000, ge=1, description="The most prompt tokens waiting at once, over all jobs."
    )


class HostedModel(CalledModel):
    params: JsonBlock = Field(
        {}, description="Further settings for each request, such as `top_p` or `reasoning_effort`."
    )
    api_key_env: Annotated[str, AfterValidator(_check_variable)] | None = Field(
        None, description="The environment variable that holds the key."
    )
    price: Price | None = Field(
        None, description="The price of live calls. Default: litellm's list, for its models."
    )
    max_dollars: float | None = Field(
        None, ge=0, description="Stop at this spend on the model, over all jobs and runs."
    )
    max_calls: int | None = Field(
        None, ge=0, description="Stop at this many calls to the model, over all jobs and runs."
    )
    concurrency: int = Field(16, ge=1, le=4096, description="Calls in flight, over all jobs.")
    requests_per_minute: float | None = Field(None, gt=0, description="A limit over all jobs.")
    tokens_per_minute: float | None = Field(None, gt=0, description="A limit over all jobs.")
    jobs: int | None = Field(
        None,
        ge=1,
        description="Jobs that call the model at once, each with an equal share of its limits. "
        "Default: 1; 4 with `batch`; for `litellm` with no rate limit, 1 per 32 of `concurrency`.",
    )
    timeout: float = Field(120.0, gt=0, description="Seconds to wait for one reply.")
    retries: int = Field(5, ge=0, le=20, description="Further tries before a reply is `missing`.")

    @property
    def slots(self) -> int:
        """How many jobs share the model's limits."""
        return self.jobs or 1

    @property
    def sends_history(self) -> bool:
        """Whether each request holds the whole conversation."""
        return True

    @property
    def stateful(self) -> bool:
        """Whether the server may remember a conversation, so that each must be held in full."""
        return False

    @field_validator("params")
    @classmethod
    def _check_params(cls, params: dict[str, Any]) -> dict[str, Any]:
        for key in params:
            if key == "stream":
                raise ValueError("`stream` is a key of an `http` entry itself: move it there")
            if key in _RESERVED + _UNSAFE:
                raise ValueError(f"`{key}` is set by the audit or by the model's keys: remove it")
        return params

    @model_validator(mode="after")
    def _check_jobs(self) -> Self:
        if self.jobs and self.jobs > self.concurrency:
            raise ValueError(f"each job needs a call: set `jobs` to {self.concurrency} or fewer")
        return self


class LitellmModel(HostedModel):
    backend: Literal["litellm"] = Field(description="Any provider that litellm knows.")
    url: Url | None = Field(None, description="Overrides the provider's API base.")

    @property
    def slots(self) -> int:
        # One litellm process saturates a core at about 100 calls a second, so high concurrency
        # needs several jobs.
        paced = self.requests_per_minute or self.tokens_per_minute
        return self.jobs or (1 if paced else max(1, self.concurrency // 32))


class HttpModel(HostedModel):
    backend: Literal["http"] = Field(description="An OpenAI-style server, or your own chatbot.")
    model: str = Field("", description="The model's id. A `request` template may not need one.")
    url: Url = Field(description="The API base or, with `request`, the address to post to.")
    headers: dict[str, str] = Field(
        {}, description="Further headers. `${NAME}` is read from the environment."
    )
    request: JsonBlock | None = Field(
        None,
        description="The JSON body to post in place of OpenAI's. Its values may hold "
        + ", ".join(f"`{{{slot}}}`" for slot in _SLOTS)
        + ".",
    )
    reply_path: str | None = Field(
        None,
        min_length=1,
        description="Where the response, or each event of a stream, has the reply: "
        "`data.answers.0.text`. A `*` joins a list of bubbles: `*.text`.",
    )
    stream: bool = Field(False, description="Read the reply from server-sent events.")
    stream_end: str | None = Field(
        None,
        min_length=1,
        description="Text that only a stream's last event holds. Default: the usual ones, such as "
        "`[DONE]`.",
    )
    memory: Literal[True] | None = Field(
        None,
        description="The chatbot remembers, so each conversation gets its own cookies and turn 1. "
        "Implied by `{conversation_id}`, and by a `request` without `{messages}`.",
    )
    session_path: str | None = Field(
        None,
        min_length=1,
        description="Where the chatbot hands out the id that fills `{conversation_id}`: "
        "`session.id`, or `headers.X-Session`.",
    )
    session_url: Url | None = Field(
        None, description="An address to post to before each conversation, for its cookie or id."
    )
    batch: Batch | None = Field(
        None,
        description="`true`, or a block of limits, to use the OpenAI-style batch API: half the "
        "price, and up to a day's wait.",
    )

    @property
    def slots(self) -> int:
        return self.jobs or (4 if self.batch else 1)

    @property
    def sends_history(self) -> bool:
        return self.request is None or "messages" in slots_in(self.request)

    @property
    def sends_id(self) -> bool:
        return "conversation_id" in slots_in([self.url, self.headers, self.request])

    @property
    def plain_headers(self) -> dict[str, str]:
        """The headers that are not credentials. They may select which bot answers."""
        headers = {name.lower(): value for name, value in self.headers.items()}
        return {name: value for name, value in headers.items() if not is_secret_name(name)}

    @property
    def has_sessions(self) -> bool:
        """Whether the entry says that the server remembers."""
        return bool(self.sends_id or self.memory or self.session_url)

    @property
    def stateful(self) -> bool:
        return self.has_sessions or not self.sends_history

    @field_validator("memory", mode="before")
    @classmethod
    def _unset_if_false(cls, memory: Any) -> Any:
        return memory or None

    @field_validator("batch", mode="before")
    @classmethod
    def _expand_switch(cls, batch: Any) -> Any:
        return ({} if batch else None) if isinstance(batch, bool) else batch

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if _CREDENTIAL.search(name) and not VARIABLE.search(value) and not slots_in(value):
                raise ValueError(
                    f"`{name}` looks like a credential: put it in an environment variable, and "
                    "write `${NAME}` here"
                )
        return headers

    @model_validator(mode="after")
    def _check_template(self) -> Self:
        used = slots_in(self.request)
        for slot in sorted(used - set(_SLOTS)):
            raise ValueError(
                f"`request` has `{{{slot}}}`: did you mean `{{{nearest(slot, _SLOTS)}}}`?"
            )
        if slots_in([self.url, self.headers]) - {"conversation_id"}:
            raise ValueError("`url` and `headers` can hold `{conversation_id}`, but no other slot")
        if self.request is None and not self.model:
            raise ValueError("`model` is required: add the model's id at the server")
        if self.request is not None and not used & {"message", "messages"}:
            raise ValueError('`request` sends no story: add "{message}" or "{messages}" to it')
        if self.request is not None and self.params:
            raise ValueError("`request` is the whole body: move `params` into it")
        if self.batch and (self.request or self.reply_path or self.stateful or self.stream):
            raise ValueError(
                "`batch` speaks OpenAI's protocol only: remove it, or remove `request`, "
                "`reply_path`, `stream`, `memory` and `{conversation_id}`"
            )
        if self.session_path and not self.sends_id:
            raise ValueError(
                'the id at `session_path` is never sent back: put "{conversation_id}" in '
                "`request`, `headers` or `url`"
            )
        if self.stream_end and not self.stream:
            raise ValueError("`stream_end` needs `stream: true`")
        return self


class PythonModel(HostedModel):
    backend: Literal["python"] = Field(description="A function of your own.")
    model: str = Field("", description="A label for the bot. Default: the function's name.")
    function: UserFunction = Field(
        description="`bot.py:reply` or `package.module:reply`, plain or async. It takes the "
        "conversation so far, as a list of `role` and `content`, and returns the reply as text."
    )
    depends_on: list[UserFile] = Field(
        [],
        description="Files that decide its replies, and that Python does not open itself, such as "
        "one that another program reads. A change to one asks everything afresh.",
    )
    temperature: float | None = Field(
        None,
        ge=0,
        description="Not passed on. `0` says that the bot always answers alike, so that turn 1 is "
        "asked once per persona.",
    )

    @property
    def files(self) -> list[Path]:
        return [*function_files(self.function), *self.depends_on]

    @property
    def build(self) -> str:
        """A digest of the content of its files, which does not depend on their paths."""
        ours = (
            [of_code("empathy_audit.__init__:reply_with_intent")] if self.replies_by_intent else []
        )
        return digest([*map(of_content, self.files), *ours])

    @property
    def replies_by_intent(self) -> bool:
        """Whether it is our `reply_with_intent`, or the user's own function that calls it."""
        code = [self.function.encode(), *map(Path.read_bytes, function_files(self.function))]
        return any(b"empathy_audit" in each and b"reply_with_intent" in each for each in code)

    @model_validator(mode="after")
    def _check_function(self) -> Self:
        if self.params:
            raise ValueError("the function takes the conversation only: remove `params`")
        return self


MeteredModel = LitellmModel | HttpModel | PythonModel
