"""The templates that a person has saved. They and their agents have them on every canvas."""

import msgspec

from impasto.canvas.refusal import invalid, quoted
from impasto.canvas.templates import BUILT_IN, Template, check_slots
from impasto.engine.engine import Engine
from impasto.engine.rights import Caller
from impasto.eventlog.keyvalue import Bucket

MAX_TEMPLATES = 100
_SAVED = "user:"


class Library:
    def __init__(self, engine: Engine, caller: Caller) -> None:
        self._engine, self._prefix = engine, f"{caller.account}."

    async def all(self) -> list[Template]:
        bucket = await self._bucket()
        saved = (msgspec.json.decode(value, type=Template) for value in await bucket.values(self._prefix))
        return [*BUILT_IN, *sorted(saved, key=lambda template: (template.name.casefold(), template.id))]

    async def get(self, key: str) -> Template:
        if found := next((template for template in BUILT_IN if template.id == key), None):
            return found
        if value := await (await self._bucket()).get(self._key(key)):
            return msgspec.json.decode(value, type=Template)
        raise invalid(
            "UNKNOWN_TEMPLATE", f"There is no template {quoted(key)}.", "list_layout_templates gives the ids."
        )

    async def save(self, template: Template) -> Template:
        check_slots(template.slots)
        bucket = await self._bucket()
        if len(await bucket.keys(self._prefix)) >= MAX_TEMPLATES:
            raise invalid("TOO_LARGE", f"You can keep at most {MAX_TEMPLATES} templates.", "Delete one first.")
        template.id = _SAVED + self._engine.world.new_id(8)
        await bucket.put(self._key(template.id), msgspec.json.encode(template))
        return template

    async def delete(self, key: str) -> None:
        if (await self.get(key)).source != "user":
            raise invalid("INVALID_TEMPLATE", "A built-in template cannot be deleted.", "Only your own can.")
        await (await self._bucket()).delete(self._key(key))

    def _key(self, key: str) -> str:
        """In hexadecimal, since a caller's id may hold what a NATS subject cannot."""
        return self._prefix + key.encode().hex()

    async def _bucket(self) -> Bucket:
        return await self._engine.log.bucket("templates")
