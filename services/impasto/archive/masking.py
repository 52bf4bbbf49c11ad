"""Keeping out of a bundle any token or API key that someone put on a canvas."""

import re
from collections.abc import Iterable, Iterator

# Each starts with plain letters, which makes it quick to search for. The group is the part that is secret.
_OURS = re.compile(rb"imp_([\w-]{40,})")
_OTHERS = [
    re.compile(pattern)
    for pattern in (
        rb"sk-(?:ant|proj|or|svcacct|admin)-([\w-]{40,})",  # Anthropic, OpenAI, OpenRouter
        rb"sk-([A-Za-z0-9]{32,})",  # OpenAI's earlier keys, and those of services that copy its API
        rb"AIza([\w-]{35})(?![\w+/=-])",  # Google
        rb"gsk_([A-Za-z0-9]{40,})",  # Groq
        rb"xai-([A-Za-z0-9]{40,})",
        rb"hf_([A-Za-z0-9]{30,})",  # Hugging Face
        rb"gh[pousr]_([A-Za-z0-9]{36,})",  # GitHub
        rb"github_pat_(\w{40,})",
        rb"glpat-([\w-]{20,})",  # GitLab
        rb"xox[abprs]-([A-Za-z0-9-]{24,})",  # Slack
        rb"sk_(?:live|test)_([A-Za-z0-9]{24,})",  # Stripe
        rb"eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.([\w-]{20,})",  # The signature of a JSON Web Token
    )
]
_INSIDE_A_WORD = re.compile(rb"(?<!\\)(?<!%[0-9A-F])[A-Za-z0-9]")
"""Tried on the byte before a match: base64 can spell a prefix by chance. An escape such as `%20` is no word."""
_SHORTEST_KEY = 16
"""A local model's key is often a word such as `ollama`, which is no secret."""


class Mask:
    """It keeps lengths as they are, because later changes to a text count positions in it."""

    def __init__(self, saved_keys: Iterable[str]) -> None:
        self._saved = [key.encode() for key in saved_keys if len(key) >= _SHORTEST_KEY]
        self._seen = set(map(_middle, self._saved))

    def __call__(self, encoded: bytes) -> bytes:
        self._seen.update(map(_middle, _secrets_in(encoded)))
        for middle in self._seen:
            encoded = encoded.replace(middle, b"x" * len(middle))
        return encoded

    def finds_secret(self, content: bytes) -> bool:
        return any(_secrets_in(content)) or any(key in content for key in self._saved)


def _middle(secret: bytes) -> bytes:
    """A change to a text may hold a secret without its first and last letters, if those stayed as they were."""
    return secret[len(secret) // 6 : -(len(secret) // 10)]


def _secrets_in(content: bytes) -> Iterator[bytes]:
    yield from _OURS.findall(content)
    for pattern in _OTHERS:
        for found in pattern.finditer(content):
            if not (found.start() and _INSIDE_A_WORD.match(content, found.start() - 1)):
                yield found[1]
