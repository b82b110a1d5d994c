"""Prompt templates."""

import re
from dataclasses import dataclass

from evalsite.errors import UserError
from evalsite.systems import Messages, Request

DEFAULT_TEMPLATE = """\
Write the next turn of a chat between two people, in one or two short sentences and in their language.
The reply must express this emotion: {emotion}.
Give only the reply.

{context}
A: {post}"""
LONGEST_TEMPLATE = 20_000

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_FIELDS = ("post", "context", "emotion")


@dataclass(frozen=True)
class Prompt:
    template: str = DEFAULT_TEMPLATE
    system_prompt: str = ""

    def check(self) -> None:
        if len(self.template) + len(self.system_prompt) > LONGEST_TEMPLATE:
            raise UserError(f"The template is over {LONGEST_TEMPLATE:,} characters long; shorten it.")
        for name in _PLACEHOLDER.findall(f"{self.template} {self.system_prompt}"):
            if name not in _FIELDS:
                raise UserError(
                    f"The template has {{{name}}}; use only {{post}}, {{context}} and {{emotion}}."
                )
        if "{post}" not in self.template:
            raise UserError("The template has no {post}; put it where the post belongs.")

    @property
    def takes_emotion(self) -> bool:
        return "{emotion}" in self.template + self.system_prompt

    def messages(self, request: Request) -> Messages:
        # The post is A's, so the turn before it is B's.
        turns = [
            f"{'AB'[(len(request.context) - at) % 2]}: {text}" for at, text in enumerate(request.context)
        ]
        values = {"post": request.post, "context": "\n".join(turns), "emotion": request.emotion}
        system, user = (_filled(text, values) for text in (self.system_prompt, self.template))
        return [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": user}]


def _filled(template: str, values: dict[str, str]) -> str:
    """In one pass, so that braces in a post stay text. A line with only empty placeholders is left out."""
    lines = [
        _PLACEHOLDER.sub(lambda found: values[found[1]], line)
        for line in template.split("\n")
        if not (names := _PLACEHOLDER.findall(line)) or any(map(values.get, names))
    ]
    return "\n".join(lines)
