"""The document that a block is shown in: a frame within a frame, both sandboxed, under one policy.

The policy lets nothing load but data: and blob: URLs. A frame may still send itself to any address that its parent
allows, which is why there are two. Only our two scripts may start, by their hashes, and the block's own goes through
`Function`. So a frame that the block makes for itself cannot get back what block.js has taken away.
"""

import base64
import hashlib
from functools import cache
from html import escape
from pathlib import Path

_BLOCK_STYLE = (
    "html{height:100%;overflow:hidden;font:16px/1.3 Inter;color:#1f2430;font-synthesis:style;"
    "text-rendering:geometricPrecision}"
    # With containment a body keeps its background, and its corners, to itself.
    ":where(body){display:flow-root;contain:style;height:100%;margin:0}*,::before,::after{box-sizing:border-box}"
    # Karbonized's components count on their one outer element being stretched to the block.
    ":where(body[data-wrapped]:not(:has(>:nth-child(2 of :not(style,link,script))))){display:grid;grid:100%/100%}"
    "button,input,select,textarea{font-family:inherit}code,pre,kbd{font-family:'JetBrains Mono'}"
    ".k-icon{display:inline-block;flex:none;width:1em;height:1em;vertical-align:-.125em;background:currentColor;"
    "mask:var(--k-icon) center/contain no-repeat}"
)
_SHELL_STYLE = "html,body{margin:0;overflow:hidden}iframe{position:fixed;inset:0;width:100%;height:100%;border:0}"


@cache
def shell() -> tuple[str, str]:
    """The document, and its content security policy."""
    outer, inner = (Path(__file__).with_name(name).read_text() for name in ("shell.js", "block.js"))
    hashes = " ".join(
        f"'sha256-{base64.b64encode(hashlib.sha256(s.encode()).digest()).decode()}'" for s in (outer, inner)
    )
    policy = (
        f"default-src 'none'; script-src {hashes} 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:; "
        "font-src data: blob:; worker-src 'none'; base-uri 'none'; form-action 'none'"
    )
    block = f"<!doctype html><style>{_BLOCK_STYLE}</style><script>{inner}</script><body>"
    document = (
        f'<!doctype html><html lang="en" data-block="{escape(block)}"><meta charset="utf-8"><title>HTML block</title>'
        f'<meta http-equiv="content-security-policy" content="{policy}">'
        f"<style>{_SHELL_STYLE}</style><script>{outer}</script><body>"
    )
    return document, policy
