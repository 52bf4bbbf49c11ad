"""One of each presented component, and a client of the events socket."""

import json
from contextlib import contextmanager
from urllib.parse import urlencode

from websockets.sync.client import connect

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun")
ROWS = [{"x": month, "y": y} for month, y in zip(MONTHS, (120, 150, 138, 210, 262, 305), strict=True)]

FORM = {
    "fields": [
        {"name": "email", "type": "email", "label": "Work email", "required": True, "placeholder": "you@example.com"},
        {
            "name": "ticket",
            "label": "Ticket",
            "validation": {"pattern": r"[A-Z]{2,5}-\d+", "custom": "A ticket looks like OPS-12."},
        },
        {
            "name": "replicas",
            "type": "number",
            "label": "Replicas",
            "defaultValue": 3,
            "validation": {"min": 1, "max": 9},
        },
        {"name": "region", "type": "select", "label": "Region", "options": [{"value": "eu", "label": "Europe"}, "us"]},
        {"name": "notes", "type": "textarea", "label": "Notes"},
        {"name": "agreed", "type": "checkbox", "label": "I have read the plan", "required": True},
    ]
}
REPORT = """## Findings
Revenue is **up 16%**, led by *renewals*. See [the notes](https://example.com/notes),
or run `report --full`. ~~Old figure~~

- [x] Import orders
- [ ] Reconcile refunds
  1. Match by id
  2. 订单服务 API 网关

> Refunds are still provisional.

| Region | Orders | Change |
|---|--:|--:|
| Europe | 1,204 | **+12%** |
| Americas | 2,310 | -3% |

```sql
SELECT region, count(*)
  FROM orders GROUP BY 1;
```
"""
STEPS = {"fetch": "completed", "clean": "completed", "enrich": "running", "check": "waiting", "publish": "pending"}
LINKS = (("fetch", "clean", ""), ("fetch", "enrich", ""), ("clean", "check", ""), ("enrich", "check", ""))

SAMPLES = [
    (
        "present_chart",
        {"title": "Sales", "chart_type": "line_chart", "data": ROWS, "axes_labels": {"x": "Month", "y": "Orders"}},
    ),
    (
        "present_chart",
        {
            "title": "Revenue by year",
            "chart_type": "bar_chart",
            "data": [
                {"x": row["x"], "y": row["y"] * factor - 9000, "series": year}
                for year, factor in (("2025", 61), ("2026", 140))
                for row in ROWS
            ],
        },
    ),
    ("present_chart", {"title": "Orders by month", "chart_type": "pie_chart", "data": ROWS}),
    (
        "present_terminal",
        {
            "title": "build",
            "working_dir": "~/shop",
            "lines": [
                "$ npm test",
                "\x1b[32m✓\x1b[0m 41 passed",
                "\x1b[1;31m✗ 1 failed\x1b[0m: cart",
                "10%\r100% done",
            ],
        },
    ),
    ("present_markdown", {"title": "Weekly report", "content": REPORT, "canvas_type": "docs"}),
    ("present_form", {"title": "Approve the deploy", "form_schema": FORM}),
    (
        "present_status_panel",
        {
            "title": "Service health",
            "items": [
                {"label": "Requests", "value": 48210, "trend": "+12%"},
                {"label": "Latency", "value": "182 ms", "trend": "down"},
                {"label": "Uptime", "value": "99.98%", "trend": "steady"},
            ],
        },
    ),
    (
        "present_operation_tracker",
        {
            "title": "Nightly import",
            "operation_type": "data import",
            "current_step": "Matching refunds to orders",
            "current_step_index": 3,
            "total_steps": 5,
            "context": {"what": "Reading 12,000 refunds", "why": "The totals differ by 2%", "next": "Write the report"},
            "append_logs": ["Fetched 48,210 orders", "Dropped 14 duplicates"],
        },
    ),
    (
        "present_workflow",
        {
            "title": "Pipeline",
            "nodes": [{"id": key, "label": key.capitalize(), "status": status} for key, status in STEPS.items()],
            "connections": [
                {"from": a, "to": b, "label": label}
                for a, b, label in (*LINKS, ("check", "publish", "passed"), ("check", "fetch", "retry"))
            ],
            "tasks": [
                {"title": "Fetch the orders", "status": "completed", "assignee": "Importer"},
                {"title": "Geocode addresses", "status": "failed"},
                {"title": "Publish the dashboard"},
            ],
        },
    ),
    (
        "present_view_orchestrator",
        {
            "layout": "tabs",
            "active_views": [
                {"view_id": "web", "view_type": "browser", "title": "Checkout", "url": "https://example.com/cart"},
                {
                    "view_id": "sh",
                    "view_type": "terminal",
                    "title": "Tests",
                    "status": "background",
                    "command": "npm test",
                },
            ],
            "canvas_guidance": {
                "message": "The checkout is ready to test.",
                "what_youre_seeing": "The staging shop, with a full cart.",
                "controls": [{"label": "Go on", "action": "continue"}, {"label": "Stop", "action": "stop"}],
            },
        },
    ),
]


def present_all(user, **address):
    return [user.call(tool, **arguments, **address) for tool, arguments in SAMPLES]


class Listener:
    def __init__(self, socket):
        self.socket = socket
        self.hello = self.next()

    def next(self):
        return json.loads(self.socket.recv(timeout=30))

    def until(self, message_type):
        """The messages up to the next of a type."""
        messages = [self.next()]
        while messages[-1]["type"] != message_type:
            messages.append(self.next())
        return messages


@contextmanager
def listening(user, **query):
    address = f"{user.server.url.replace('http', 'ws', 1)}/events?{urlencode(query)}"
    with connect(
        address, additional_headers={"authorization": f"Bearer {user.token}"}, proxy=None, max_size=None
    ) as socket:
        yield Listener(socket)
