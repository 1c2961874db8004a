"""Writes what a trainer knows of an episode as messages. Reading templates and tool markers is left to the service."""

import json
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any

from ._encoding import plain

Messages = list[dict[str, Any]]


def turns(tokenizer: Any, ids: Sequence[int], mask: Sequence[int]) -> Messages:
    """One message for each run of tokens. `mask` is true for those that the policy sampled."""
    return [
        {
            "role": "assistant" if sampled else "environment",
            "content": tokenizer.decode([token for token, _ in run], skip_special_tokens=False),
        }
        for sampled, run in groupby(zip(ids, mask, strict=True), lambda pair: bool(pair[1]))
    ]


def said(text: str) -> dict[str, Any]:
    return {"role": "assistant", "content": text}


def with_images(prompt: Any, images: Sequence[Any] | None) -> tuple[Any, list[Any]]:
    """Puts the images that a trainer loaded in place of the prompt's paths and bytes. Also gives those left over."""
    left = list(images or [])

    def filled(message: Any) -> Any:
        if not isinstance(parts := message.get("content"), list):
            return message
        content = [_image_part(left.pop(0)) if left and part.get("type") == "image" else part for part in parts]
        return {**message, "content": content}

    return prompt if isinstance(prompt, str) else [filled(each) for each in prompt], left


def _image_part(image: Any) -> dict[str, Any]:
    return {"type": "image", "image": image}


def shown(images: Sequence[Any] | None) -> Messages:
    """A turn for images that a trainer keeps apart from the text."""
    return [{"role": "environment", "content": [_image_part(each) for each in images]}] if images else []


def ran_out(ids: Sequence[int], limit: int, ends: Collection[int]) -> bool:
    """For trainers that keep no finish reason: the tokens fill the limit, and the last does not end a turn."""
    return len(ids) >= limit and ids[-1] not in ends


def as_sent(response: Any, cut: bool = False) -> Any:
    """A prompt or a response in JSON's types. `cut` says that it stopped at the trainer's token limit."""
    value = plain(response)
    if cut and isinstance(value, str):
        value = [said(value)]
    if not isinstance(value, list):
        return value
    # A message that only calls a tool may have no `content`.
    messages = [{"content": None, **each} if isinstance(each, dict) else each for each in value]
    for call in (call for each in messages if isinstance(each, dict) for call in each.get("tool_calls") or []):
        function = call.get("function") if isinstance(call, dict) else None
        # As text, since a policy could nest its arguments deeper than a request may be.
        if isinstance(function, dict) and isinstance(function.get("arguments"), dict | list):
            function["arguments"] = json.dumps(function["arguments"])
    if cut and (own := [each for each in messages if each.get("role") == "assistant"]):
        own[-1]["finish_reason"] = "length"
    return messages
