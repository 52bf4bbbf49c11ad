"""Driving the editor toolset, whose writes take the lock and the present revision."""


class Holder:
    def __init__(self, user, **options):
        self.user, self.read = user, user.call
        self.turn = user.call("set_ui_lock", locked=True, **options)["turnId"]

    def attempt(self, tool, /, **arguments):
        return self.user.attempt(tool, **{"expectedRevision": self.user.revision()} | arguments)

    def write(self, tool, /, **arguments):
        answer = self.attempt(tool, **arguments)
        assert answer["ok"], answer
        return answer

    def propose(self, tool, /, **arguments):
        answer = self.attempt(tool, **arguments)
        assert (answer["ok"], answer["code"]) == (False, "APPROVAL_REQUIRED"), answer
        return answer

    def refusal(self, tool, /, **arguments):
        """Its code, having checked that it says why and changes nothing."""
        before, answer = self.user.revision(), self.attempt(tool, **arguments)
        assert not answer["ok"], answer
        assert answer["reason"]
        assert answer["hint"]
        assert self.user.revision() == before
        return answer["code"]

    def add(self, element_type="shape", x=40, y=40, width=160, height=80, name="Thing", **more):
        return self.write("add_element", elementType=element_type, **placed(x, y, width, height, name), **more)[
            "element"
        ]["id"]

    def items(self, tool="capture_canvas", **arguments):
        items, offset = [], 0
        while offset is not None:
            page = self.read(tool, offset=offset, limit=10, **arguments)
            items, offset = items + page["items"], page["nextOffset"]
        return {item["id"]: item for item in items}


def placed(x=40, y=40, width=160, height=80, name="Thing"):
    return {"name": name, "x": x, "y": y, "width": width, "height": height}
