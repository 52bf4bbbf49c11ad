"""The kinds of provider."""

from typing import Literal

from msgspec import Struct

Api = Literal["anthropic", "openai", "gemini"]
ProviderKind = Literal["anthropic", "openai", "gemini", "openrouter", "ollama", "lmstudio", "compatible"]


class Preset(Struct, frozen=True, rename="camel"):
    label: str
    api: Api
    base_url: str
    key: Literal["required", "optional"]
    images: bool
    """Whether its models mostly take images."""


PRESETS: dict[ProviderKind, Preset] = {
    "anthropic": Preset("Anthropic", "anthropic", "https://api.anthropic.com", "required", True),
    "openai": Preset("OpenAI", "openai", "https://api.openai.com/v1", "required", True),
    "gemini": Preset("Google Gemini", "gemini", "https://generativelanguage.googleapis.com", "required", True),
    "openrouter": Preset("OpenRouter", "openai", "https://openrouter.ai/api/v1", "required", True),
    "ollama": Preset("Ollama", "openai", "http://localhost:11434/v1", "optional", False),
    "lmstudio": Preset("LM Studio", "openai", "http://localhost:1234/v1", "optional", False),
    "compatible": Preset("OpenAI-compatible", "openai", "", "optional", False),
}
