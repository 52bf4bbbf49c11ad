"""Two agents at work for one user at the same time. Each has a session, and so a canvas, of its own."""

import asyncio

from impasto.client import AsyncClient

SALES = {"Jan": 120, "Feb": 150, "Mar": 138, "Apr": 210}
LEADS = {"Search": 420, "Email": 310, "Events": 95}


async def report(name, chart_type, figures):
    session = f"{name}-session"
    async with AsyncClient(agent_id=f"agent-{name}") as client:
        rows = [{"x": x, "y": y} for x, y in figures.items()]
        chart = await client.present_chart(session_id=session, chart_type=chart_type, data=rows, title=name.title())
        best = max(figures, key=figures.get)
        await client.present_markdown(session_id=session, content=f"**{best}** leads, with {figures[best]}.")
        states = (await client.get_canvas_state(session_id=session))["states"]
        print(f"{session} has {len(states)} components, at {chart['url']}")


async def main():
    await asyncio.gather(report("sales", "line_chart", SALES), report("marketing", "bar_chart", LEADS))


asyncio.run(main())
