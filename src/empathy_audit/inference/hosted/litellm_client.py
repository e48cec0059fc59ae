"""The `litellm` backend, with litellm's own retries off and its rewording of faults undone."""

import asyncio
import logging
import os
from typing import Any

from empathy_audit.config.hosted_model import LitellmModel
from empathy_audit.inference.hosted.credentials import from_environment
from empathy_audit.inference.hosted.faults import TimedOut, reply_or_fault
from empathy_audit.inference.hosted.openai_format import request_body
from empathy_audit.inference.request import Reply, Request


class LitellmClient:
    def __init__(self, model: LitellmModel) -> None:
        self._model = model
        self._options: dict[str, Any] = {"num_retries": 0, "max_retries": 0, "api_base": model.url}
        if model.api_key_env:
            self._options["api_key"] = from_environment(model.api_key_env, model)
        # Or the import fetches a price list, and can hang.
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        import litellm

        litellm.suppress_debug_info = True
        logging.getLogger("LiteLLM").disabled = True
        self._litellm = litellm

    async def close(self) -> None:
        await self._litellm.close_litellm_async_clients()

    async def send(self, request: Request, conversation_id: str) -> Reply:
        body = request_body(self._model, request)
        body["messages"] = [dict(message) for message in request.messages]
        try:
            async with asyncio.timeout(self._model.timeout):
                response = await self._litellm.acompletion(**body, **self._options)
        except TimeoutError:
            raise TimedOut(f"no reply within the `timeout` of {self._model.timeout:g} s") from None
        except Exception as error:
            headers = getattr(error, "litellm_response_headers", None) or {}
            return reply_or_fault(getattr(error, "status_code", 500), str(error), headers)
        choice = response.choices[0]
        fields = getattr(choice, "provider_specific_fields", None) or {}
        return Reply(
            choice.message.content or "",
            fields.get("native_finish_reason") or choice.finish_reason,
            response.model or "",
            response.usage.prompt_tokens,
            response.usage.completion_tokens,
        )
