"""Asking a person, and waiting for the answer."""

from impasto.client import Client

FIELDS = [
    {"name": "decision", "type": "select", "label": "Decision", "options": ["Deploy", "Hold"], "required": True},
    {"name": "reason", "type": "textarea", "label": "Reason"},
]

with Client(agent_id="deployer") as client:
    form = client.present_form(session_id="Deploys", title="Deploy 2.4?", form_schema={"fields": FIELDS})
    print(f"Answer at {form['url']}", flush=True)

    answer = {"submitted": False, "closed": False}
    while not (answer["submitted"] or answer["closed"]):
        answer = client.wait_for_form(session_id="Deploys", canvas_id=form["canvas_id"], wait_seconds=50)

    if answer.get("submitted_by") == "human":
        print(f"{answer['submitter']['name']} chose {answer['form_data']['decision']}.")
    else:
        print("No person answered.")
