"""The two wire formats: Anthropic's Messages, and OpenAI's Responses."""

import json

from aiohttp import web

from tests.clients.steps import Say, Sent, text_of

# What each reply claims to have used. The cached tokens are besides the fresh ones.
FRESH_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 100, 1000, 10


class Messages:
    path = "messages"

    @staticmethod
    def read(request, body):
        users = [each["content"] for each in body["messages"] if each["role"] == "user"]
        results = [_tool_results(content) for content in users]
        # After a kill, a resumed session can put its new prompt beside the last result.
        last = results[-1][-1] if results[-1] and not _prompt(users[-1]) else {}
        return Sent(
            body,
            session=request.headers.get("X-Claude-Code-Session-Id"),
            prompts=[text for text in map(_prompt, users) if text],
            answered=last.get("tool_use_id"),
            result=text_of(last.get("content", "")),
            has_tools=bool(body.get("tools")),
        )

    @staticmethod
    def reply(sent, step, call_id):
        if isinstance(step, Say):
            block, reason = {"type": "text", "text": ""}, "end_turn"
            delta = {"type": "text_delta", "text": step.text}
        else:
            block = {"type": "tool_use", "id": call_id, "name": step.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
            reason = "tool_use"
        usage = {"input_tokens": FRESH_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
        message = {
            "type": "message",
            "id": f"msg_{call_id}",
            "role": "assistant",
            "model": sent.body["model"],
            "content": [],
            "usage": usage | {"output_tokens": 0},
        }
        ending = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT_TOKENS}}
        return _stream(
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", **ending},
            {"type": "message_stop"},
        )

    @staticmethod
    def limit(resets_at):
        error = {"type": "rate_limit_error", "message": "You have reached your usage limit."}
        headers = {
            "anthropic-ratelimit-unified-status": "rejected",
            "anthropic-ratelimit-unified-representative-claim": "five_hour",
            "anthropic-ratelimit-unified-reset": str(int(resets_at.timestamp())),
        }
        return web.json_response({"type": "error", "error": error}, status=429, headers=headers)


class Responses:
    path = "responses"

    @staticmethod
    def read(_, body):
        users = [each for each in body["input"] if each.get("role") == "user"]
        last = next(it for it in reversed(body["input"]) if it in users or "output" in it)
        return Sent(
            body,
            session=body["client_metadata"]["session_id"],
            prompts=[text_of(each["content"]) for each in users],
            answered=last.get("call_id"),
            result=text_of(last.get("output", "")),
            has_tools=True,
        )

    @staticmethod
    def reply(_, step, call_id):
        if isinstance(step, Say):
            content = [{"type": "output_text", "text": step.text}]
            item = {"type": "message", "role": "assistant", "content": content}
        else:
            call = {"call_id": call_id, "name": step.tool, "input": step.arguments}
            item = {"type": "custom_tool_call", **call}
        usage = {
            "input_tokens": FRESH_TOKENS + CACHED_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": FRESH_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS,
        }
        response = {"id": f"resp_{call_id}"}
        return _stream(
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response | {"usage": usage}},
        )

    @staticmethod
    def limit(resets_at):
        error = {"type": "usage_limit_reached", "plan_type": "plus"}
        error["resets_at"] = int(resets_at.timestamp())
        return web.json_response({"error": error}, status=429)


def _tool_results(content):
    return [] if isinstance(content, str) else [it for it in content if "tool_use_id" in it]


def _prompt(content):
    texts = [content] if isinstance(content, str) else [it.get("text", "") for it in content]
    return "\n".join(it for it in texts if it and not it.lstrip().startswith("<system-reminder>"))


def _stream(*events):
    text = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
    return web.Response(text=text, content_type="text/event-stream")
