"""Operations on variables. A variable's id is its name, so a removed one can be set again."""

from impasto.canvas.operations.base import Editor, OpenOperation, Operation
from impasto.canvas.schema import PLAIN_SCHEMAS, VARIABLES
from impasto.canvas.values import Record
from impasto.canvas.variables import TODAY, check_name, check_value


class SetVariable(OpenOperation, tag="set_variable"):
    """Make or change the variable that {{name}} shows: value, kind, label, format."""

    name: str

    def run_with(self, editor: Editor, fields: Record) -> None:
        check_name(self.name)
        schema, stored = PLAIN_SCHEMAS[VARIABLES], editor.draft.get(VARIABLES, self.name)
        schema.check(fields)
        if "value" in fields:
            fields["value"] = fields["value"].replace("\r\n", "\n")
        if stored is None or stored.get("removed"):
            fields = schema.defaults | {"kind": "multiline" if "\n" in fields.get("value", "") else "text"} | fields
            if stored is None:
                del fields["removed"]
        if fields.get("kind", stored and stored["kind"]) == "date" and "value" in fields:
            value = fields["value"].strip()
            fields["value"] = TODAY if value.lower() == TODAY else value
        check_value(self.name, (editor.write if stored else editor.create)(VARIABLES, self.name, fields))


class RemoveVariable(Operation, tag="remove_variable"):
    """Remove a variable. Elements that used it show {{name}}."""

    name: str

    def run(self, editor: Editor) -> None:
        editor.require(VARIABLES, self.name)
        editor.write(VARIABLES, self.name, {"removed": True})
