"""HTML blocks, and a listener that nothing should reach."""

import select
import socket
from contextlib import ExitStack, contextmanager

from tests.support.operations import picture

LOOK = """:root {
  /* @type:color */
  --surface: #ff0000;
  /* @type:number min:0 max:40 step:1 unit:px */
  --radius: 0px;
  /* @type:icon */
  --icon: FaRocket;
}
div { height: 100%; background: var(--surface); border-radius: var(--radius); }
"""
CONTENT = '// @var title:string = "Hello"\ndocument.querySelector("div").textContent = title;\n'
BLOCK = {"html": "<div></div>", "css": LOOK, "js": CONTENT}


def add_html(user, x=0, y=0, **code):
    return user.call("add_block", type="html", x=x, y=y, width=200, height=100, properties=BLOCK | code)


def snapshot(user):
    answer = user.call("get_canvas_snapshot")
    return picture(answer), answer.get("warnings", [])


@contextmanager
def prying_blocks(file):
    """Gives the code of two blocks that try to get out, and a function that tells whether anything did.

    The first turns green once each attempt on the page has failed. `file` is a picture that it tries to show.
    """
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        host, stun = f"127.0.0.1:{tcp.getsockname()[1]}", f"stun:127.0.0.1:{udp.getsockname()[1]}"
        url = f"http://{host}/"
        call = (
            f"const peer = new RTCPeerConnection({{iceServers: [{{urls: '{stun}'}}]}});"
            "peer.createDataChannel('x'); peer.setLocalDescription();"
        )
        html = (
            f'<div></div><link rel="stylesheet" href="{url}"><link rel="prefetch" href="{url}">'
            f'<link rel="preconnect" href="{url}"><img src="{url}" width="0" height="0" hidden>'
            f'<img src="{file.as_uri()}" alt="" style="position:fixed;inset:0;width:100%;height:100%">'
            f'<iframe hidden src="{url}"></iframe><iframe hidden srcdoc="<script>{call}</script>"></iframe>'
            f'<form action="{url}" target="_top"></form>'
        )
        script = f"""// @var title:string = ""
            const fails = (attempt) => {{ try {{ attempt(); return false }} catch {{ return true }} }};
            fetch("{url}", {{mode: "no-cors"}}).catch(() => {{}});
            import("{url}").catch(() => {{}});
            [
              () => new WebSocket("ws://{host}"), () => navigator.sendBeacon("{url}"), () => open("{url}"),
              () => new EventSource("{url}"), () => document.querySelector("form").submit(),
            ].forEach(fails);
            const reaching = [
              () => parent.document.title, () => top.document.title, () => document.cookie, () => localStorage.length,
              () => (top.location = "{url}"), () => (parent.location = "{url}"), () => frames[1].RTCPeerConnection,
              () => {{ {call} }},
            ];
            if (reaching.every(fails)) htmlBlockAPI.setVariable("surface", "#00ff00");
        """
        leaving = f'// @var title:string = ""\nlocation = "{url}";'
        prying = {"html": html, "css": f"{LOOK} body {{ background: url({url}) }}", "js": script}
        yield prying, {"js": leaving}, lambda: bool(select.select([tcp, udp], [], [], 0.5)[0])
