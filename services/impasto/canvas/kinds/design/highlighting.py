"""Which colour each character of some code has."""

import re
from functools import cache
from typing import Literal, NamedTuple

from impasto.canvas.lookup import did_you_mean
from impasto.canvas.refusal import invalid, quoted


class Theme(NamedTuple):
    background: str
    text: str
    comment: str
    keyword: str
    string: str
    number: str
    function: str
    type: str
    operator: str
    tag: str


ThemeName = Literal[
    "coldarkDark", "coldarkCold", "dracula", "oneDark", "oneLight", "githubDark", "githubLight", "nord", "nightOwl",
    "monokai", "vscDarkPlus", "materialDark", "gruvboxDark", "solarizedDark", "solarizedLight", "synthwave84",
]  # fmt: skip

_COLORS = {
    "coldarkDark": "111b27 e3eaf2 8da1b9 e9ae7e 91d076 e6d37a c699e3 6cb8e6 e9ae7e 66cccc",
    "coldarkCold": "e3eaf2 111b27 3c526d a04900 116b00 755f00 7c00aa 005a8e a04900 006d6d",
    "dracula": "282a36 f8f8f2 8491c2 ff79c6 f1fa8c bd93f9 50fa7b 8be9fd ff79c6 ff79c6",
    "oneDark": "282c34 abb2bf 8b929e c678dd 98c379 d19a66 61afef e5c07b 56b6c2 e06c75",
    "oneLight": "fafafa 383a42 74757c a626a4 3f833e 986801 3568d9 a06e01 0184bc d13b2e",
    "githubDark": "0d1117 e6edf3 8b949e ff7b72 a5d6ff 79c0ff d2a8ff ffa657 ff7b72 7ee787",
    "githubLight": "ffffff 1f2328 6e7781 cf222e 0a3069 0550ae 8250df 953800 cf222e 116329",
    "nord": "2e3440 d8dee9 929db4 81a1c1 a3be8c b48ead 88c0d0 8fbcbb 81a1c1 81a1c1",
    "nightOwl": "011627 d6deeb 7f9393 c792ea ecc48d f78c6c 82aaff ffcb8b 7fdbca 7fdbca",
    "monokai": "272822 f8f8f2 99947e f92672 e6db74 ae81ff a6e22e 66d9ef f92672 f92672",
    "vscDarkPlus": "1e1e1e d4d4d4 6a9955 569cd6 ce9178 b5cea8 dcdcaa 4ec9b0 d4d4d4 569cd6",
    "materialDark": "263238 eeffff 829ca8 c792ea c3e88d f78c6c 82aaff ffcb6b 89ddff f07178",
    "gruvboxDark": "282828 ebdbb2 a89984 fb4934 b8bb26 d3869b 8ec07c fabd2f fe8019 83a598",
    "solarizedDark": "002b36 93a1a1 7a9199 859900 2aa198 d33682 268bd2 b58900 cb4b16 268bd2",
    "solarizedLight": "fdf6e3 586e75 7c8a8a 728300 1f877f d33682 268bd2 a07900 cb4b16 268bd2",
    "synthwave84": "262335 ffffff 8f96c7 fede5d ff8b39 f97e72 36f9f6 ff7edb fede5d 72f1b8",
}
THEMES = {name: Theme(*(f"#{color}" for color in colors.split())) for name, colors in _COLORS.items()}
"""After the editor themes of those names, with the faintest colours made easier to read."""

_ROLES = {
    "Comment.Preproc": "keyword", "Comment": "comment", "Keyword.Constant": "number", "Keyword.Type": "type",
    "Keyword": "keyword", "Operator.Word": "keyword", "Operator": "operator", "Literal.Number": "number",
    "Literal.String.Interpol": "keyword", "Literal.String": "string", "Literal": "string", "Name.Function": "function",
    "Name.Decorator": "function", "Name.Builtin": "type", "Name.Class": "type", "Name.Exception": "type",
    "Name.Tag": "tag", "Name.Attribute": "number", "Name.Constant": "number", "Name.Variable": "tag",
    "Generic.Inserted": "string", "Generic.Deleted": "tag", "Generic.Heading": "keyword", "Generic.Prompt": "comment",
    "Generic.Subheading": "function",
}  # fmt: skip
_CALL = re.compile(r" ?\(")
_OTHER_NAMES = {"plaintext": "text", "plain": "text", "txt": "text", "": "text", "yml": "yaml", "markup": "html"}


@cache
def _languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


def _alias(language: str) -> str:
    return _OTHER_NAMES.get(language.strip().lower(), language.strip().lower())


def check_language(language: str) -> None:
    if _alias(language) not in _languages():
        hint = f'{did_you_mean(_alias(language), sorted(_languages()))}Use "text" for no highlighting.'
        raise invalid("UNKNOWN_LANGUAGE", f"There is no language {quoted(language)}.", hint)


def colors_of(code: str, language: str, theme: Theme) -> list[str]:
    from pygments.lexers import get_lexer_by_name

    alias = _alias(language) if _alias(language) in _languages() else "text"
    # PHP's lexer takes all before an opening tag for HTML, and a snippet seldom has one.
    lexer = get_lexer_by_name(alias, stripnl=False, startinline="<?" not in code)
    colors: list[str] = []
    for token, text in lexer.get_tokens(code):
        role = _role(str(token))
        if role == "name":  # Most lexers leave a name's use untold, so its spelling and its neighbour decide.
            is_called = _CALL.match(code, len(colors) + len(text))
            role = "type" if text[:1].isupper() else "function" if is_called else "text"
        colors += [getattr(theme, role)] * len(text)
    return colors + [theme.text] * (len(code) - len(colors))


@cache
def _role(token: str) -> str:
    name = token.removeprefix("Token.")
    fallback = "name" if name.startswith("Name") else "text"
    return next((role for prefix, role in _ROLES.items() if name.startswith(prefix)), fallback)
