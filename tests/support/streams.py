"""One reply in each protocol, as its specification has it, with reasoning and a tool call."""

import json

UNSEEN = "PONDERING"
"""In every part that a user never sees."""


def sse(*data):
    """Each is an event's lines as they stand, its name and value, or its value."""

    def lines(each):
        if isinstance(each, tuple):
            return f"event: {each[0]}\ndata: {json.dumps(each[1])}"
        return each if isinstance(each, str) else f"data: {json.dumps(each)}"

    return "".join(f"{lines(each)}\n\n" for each in data)


def json_lines(*values):
    return "".join(f"{json.dumps(each)}\n" for each in values)


def typed(kind, **fields):
    return {"type": kind, **fields}


def openai_chat(first, second, end="stop"):
    def chunk(reason=None, **delta):
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

    return sse(
        chunk(role="assistant", reasoning_content=UNSEEN),
        *(chunk(content=piece) for piece in first),
        chunk(tool_calls=[{"function": {"arguments": UNSEEN}}]),
        chunk("tool_calls"),
        chunk(role="tool", content=UNSEEN),
        *(chunk(content=piece) for piece in second),
        chunk(end),
        "data: [DONE]",
    )


def response(*output, status="completed", **fields):
    counts = {"input_tokens": 30, "output_tokens": 4, "total_tokens": 34}
    fixed = {"id": "resp_1", "object": "response", "created_at": 1, "model": "bot", "usage": counts}
    return fixed | {"status": status, "output": list(output), **fields}


def output_message(*parts):
    return typed("message", id="m", role="assistant", status="completed", content=list(parts))


def openai_responses(first, second, end="stop"):
    def message(name, pieces):
        return [
            *(typed("response.output_text.delta", item_id=name, delta=piece) for piece in pieces),
            typed("response.output_text.done", item_id=name, text="".join(pieces)),
        ]

    whole = [output_message(typed("output_text", text="".join(each))) for each in (first, second)]
    last = response(*whole)
    if end != "stop":
        last |= {"status": "incomplete", "incomplete_details": {"reason": end}}
    return sse(
        typed("response.created", response=response(status="in_progress")),
        typed("response.reasoning_summary_text.delta", delta=UNSEEN),
        *message("a", first),
        typed("response.mcp_call_arguments.delta", delta=UNSEEN),
        typed("response.mcp_call.failed"),
        typed("response.web_search_call.completed"),
        *message("b", second),
        typed(f"response.{last['status']}", response=last),
    )


def anthropic(first, second, end="end_turn"):
    def block(kind, *deltas):
        return [
            typed("content_block_start", content_block=typed(kind)),
            *(typed("content_block_delta", delta=delta) for delta in deltas),
            typed("content_block_stop"),
        ]

    events = [
        typed("message_start", message={"model": "bot", "content": [], "usage": {}}),
        *block("thinking", typed("thinking_delta", thinking=UNSEEN)),
        *block("text", *(typed("text_delta", text=piece) for piece in first)),
        *block("server_tool_use", typed("input_json_delta", partial_json=UNSEEN)),
        typed("ping"),
        *block("text", *(typed("text_delta", text=piece) for piece in second)),
        typed("message_delta", delta={"stop_reason": end}),
        typed("message_stop"),
    ]
    return sse(*((each["type"], each) for each in events))


def _content(*parts, role="model"):
    return {"content": {"role": role, "parts": list(parts)}}


def gemini(first, second, end="STOP"):
    candidates = [
        _content({"text": UNSEEN, "thought": True}),
        *(_content({"text": piece}) for piece in first),
        _content({"functionCall": {"name": UNSEEN}}),
        *(_content({"text": piece}) for piece in second),
        {"finishReason": end},
    ]
    return sse(*({"candidates": [each]} for each in candidates))


def adk(first, second, end="STOP"):
    def message(pieces, **last):
        partial = [_content({"text": piece}) | {"partial": True} for piece in pieces]
        return [*partial, _content({"text": "".join(pieces)}) | last]

    events = [
        _content({"text": UNSEEN, "thought": True}) | {"partial": True},
        *message(first),
        _content({"functionCall": {"name": UNSEEN}}),
        _content({"functionResponse": {"response": {"error": UNSEEN}}}, role="user"),
        *message(second, finishReason=end),
    ]
    return sse(*(each | {"author": "bot"} for each in events))


def ollama(first, second, end="stop"):
    def line(role="assistant", **message):
        return {"model": "bot", "message": {"role": role, **message}, "done": False}

    return json_lines(
        line(content="", thinking=UNSEEN),
        *(line(content=piece) for piece in first),
        line(content="", tool_calls=[{"function": {"name": UNSEEN}}]),
        line("tool", content=UNSEEN),
        *(line(content=piece) for piece in second),
        line(content="") | {"done": True, "done_reason": end},
    )


def vercel_ui(first, second, end="stop"):
    def step(pieces, *more):
        deltas = [typed("text-delta", id="0", delta=piece) for piece in pieces]
        return [typed("start-step"), *deltas, typed("text-end"), *more, typed("finish-step")]

    return sse(
        typed("start"),
        typed("reasoning-delta", id="r", delta=UNSEEN),
        *step(first, typed("tool-output-error", toolCallId="c", errorText=UNSEEN)),
        *step(second),
        typed("finish", finishReason=end),
        "data: [DONE]",
    )


def vercel_data(first, second, end="stop"):
    parts = [
        *[("f", {}), ("g", UNSEEN), *(("0", piece) for piece in first)],
        *[("a", {"result": UNSEEN}), ("e", {"finishReason": "tool-calls"}), ("f", {})],
        *[*(("0", piece) for piece in second), ("d", {"finishReason": end})],
    ]
    return "".join(f"{code}:{json.dumps(value)}\n" for code, value in parts)


def ag_ui(first, second):
    return sse(
        typed("RUN_STARTED"),
        *(typed("TEXT_MESSAGE_CONTENT", messageId="a", delta=piece) for piece in first),
        typed("TOOL_CALL_ARGS", toolCallId="c", delta=UNSEEN),
        *(typed("TEXT_MESSAGE_CONTENT", messageId="b", delta=piece) for piece in second),
        typed("RUN_FINISHED"),
    )


def langgraph(first, second, end="stop"):
    def chunk(name, text, **fields):
        message = typed("AIMessageChunk", id=name, content=text, **fields)
        return "messages", [message, {"langgraph_node": "agent"}]

    inner = typed("AIMessageChunk", id="inner", content=UNSEEN)
    return sse(
        ("metadata", {"run_id": "1"}),
        chunk("a", [typed("thinking", thinking=UNSEEN)]),
        *(chunk("a", piece) for piece in first),
        chunk("a", "", tool_call_chunks=[{"args": UNSEEN}]),
        ("messages", [inner, {"langgraph_node": "tools"}]),
        ("messages", [typed("tool", content=UNSEEN, status="error"), {"langgraph_node": "tools"}]),
        *(chunk("b", piece) for piece in second),
        chunk("b", "", response_metadata={"finish_reason": end}),
        "event: end",
    )


def dify(first, second):
    return sse(
        "event: ping",
        *({"event": "agent_message", "answer": piece} for piece in first),
        {"event": "agent_thought", "thought": UNSEEN, "observation": UNSEEN},
        {"event": "node_finished", "data": {"status": "failed", "error": UNSEEN}},
        *({"event": "agent_message", "answer": piece} for piece in second),
        {"event": "message", "answer": "".join([*first, *second])},
        {"event": "message_end"},
    )


def n8n(first, second):
    def run(node, pieces, last="end"):
        lines = [typed("begin"), *(typed("item", content=each) for each in pieces), typed(last)]
        return [each | {"metadata": {"nodeId": node}} for each in lines]

    return json_lines(*run("agent", first), *run("tool", [], "error"), *run("agent", second))


def own(first, second, end="stop"):
    return sse(
        typed("thinking", text=UNSEEN),
        *(typed("token", text=piece) for piece in first),
        typed("tool_call", status="completed", text=UNSEEN),
        typed("tool_result", status="error", error=UNSEEN),
        *(typed("token", text=piece) for piece in second),
        typed("done", finish_reason=end),
    )


# With the `reply_path` that a user would have given each.
PROTOCOLS = {
    openai_chat: "choices.0.delta.content",
    openai_responses: "delta",
    anthropic: "delta.text",
    gemini: "candidates.0.content.parts.*.text",
    adk: "content.parts.0.text",
    ollama: "message.content",
    vercel_ui: "delta",
    vercel_data: "text",
    ag_ui: "delta",
    langgraph: "0.content",
    dify: "answer",
    n8n: "content",
}
