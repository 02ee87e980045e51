"""Sends each request in a JSON list, whole and then streamed, and prints what Python's openai made of the answers."""

import json
import sys

from openai import OpenAI

completions = OpenAI(max_retries=0).chat.completions


def streamed(request):
    with completions.stream(**request) as stream:
        return stream.get_final_completion()


def seen(completion):
    message = completion.choices[0].message
    calls = [json.loads(call.function.arguments) for call in message.tool_calls or []]
    return {"content": message.content or "", "calls": calls}


requests = json.loads(sys.argv[1])
print(json.dumps([[seen(completions.create(**request)), seen(streamed(request))] for request in requests]))
