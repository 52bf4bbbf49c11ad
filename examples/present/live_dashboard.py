"""A live dashboard: present once, then update in place. Run it beside `impasto serve`, with any number of seconds."""

import os
import sys
import time

from impasto.client import Client

seconds = int(sys.argv[1]) if len(sys.argv) > 1 else 60
where = {"session_id": f"Machine load, {time.strftime('%H:%M:%S')}"}

with Client(agent_id="monitor") as client:
    chart = client.present_chart(
        **where, chart_type="line_chart", data=[], title="Load average", axes_labels={"x": "Seconds"}
    )
    tracker = client.present_operation_tracker(**where, operation_type="Sampling", total_steps=seconds)
    print(f"Watch it at {chart['url']}", flush=True)

    rows = []
    for second in range(1, seconds + 1):
        time.sleep(1)
        rows = [*rows[-59:], {"x": second, "y": round(os.getloadavg()[0], 2)}]
        client.update_canvas(**where, canvas_id=chart["canvas_id"], updates={"data": rows})
        progress = {"current_step_index": second, "status": "completed" if second == seconds else "running"}
        client.update_canvas(**where, canvas_id=tracker["canvas_id"], updates=progress)
