"""Adding, changing and deleting animations."""

import asyncio
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta

from impasto.canvas.animation.eases import ease_named
from impasto.canvas.animation.properties import pose_of
from impasto.canvas.animation.values import Method
from impasto.canvas.metrics import ANIMATED
from impasto.canvas.refusal import invalid
from impasto.canvas.values import Id, Record, Seconds, whole
from impasto.tools.call import Call
from impasto.tools.registry import WriteArguments, tool
from impasto.tools.studio.relative import has_relative, resolved
from impasto.tools.studio.targets import Handle, animation_of, target_of, write

_ID_LENGTH = 6

# The operations check these, because their refusals list the choices.
_Method = Annotated[str, Meta(max_length=64, extra_json_schema={"enum": list(get_args(Method))})]
_Percent = Annotated[float, Meta(extra_json_schema={"minimum": 0, "maximum": 100})]
_Properties = Annotated[dict[str, Any], Meta(max_length=100, description=f"Any of {', '.join(ANIMATED)}.")]
_Ease = Annotated[str, Meta(max_length=100, description="As in GSAP, such as power2.out, back.out(1.7) or none.")]


class _Fields(WriteArguments, kw_only=True):
    position: Annotated[Seconds, Meta(description="When it starts, in seconds.")] | None = None
    duration: Seconds | None = None
    ease: _Ease | None = None
    properties: _Properties | None = None
    from_properties: Annotated[_Properties, Meta(description="Where a fromTo starts.")] | None = None

    def fields(self) -> Record:
        given = msgspec.to_builtins(self)
        own = ("position", "duration", "ease", "properties", "fromProperties")
        return {name: whole(given[name]) for name in own if name in given}


class AddAnimation(_Fields):
    method: _Method
    handle: Handle | None = None


@tool("studio")
async def studio_add_animation(call: Call, arguments: AddAnimation) -> Record:
    """Animate an element, as a GSAP tween does: to, from or set the properties, or fromTo from fromProperties.

    It starts at position or else at the playhead, and lasts duration or else 1 s. With no properties, from fades in.
    Properties: x and y (from where it rests), scale, rotation, opacity, width, height, fontSize, color,
    backgroundColor, borderColor. Eases: none, steps(N), and power1 to power4, sine, circ, expo, back, elastic and
    bounce with .in, .out or .inOut. The default is power2.out.
    """
    scene, view, handle, element = await target_of(call, arguments.handle, to_edit=True)
    fields = {"position": whole(max(view.playhead, element["start"]))} | arguments.fields()
    key = call.engine.world.new_id(_ID_LENGTH)
    if has_relative(fields):
        fields |= await asyncio.to_thread(resolved, scene, element, key, fields | {"element": handle})
    operation = {"op": "add_animation", "id": key, "element": handle, "method": arguments.method, **fields}
    report = {"animationId": key, "handle": handle, "method": arguments.method, "insertedAtSeconds": fields["position"]}
    return await write(call, operation, report | {"dispatched": True})


class UpdateAnimation(_Fields):
    animation_id: Id


@tool("studio")
async def studio_update_animation(call: Call, arguments: UpdateAnimation) -> Record:
    """Change an animation's position, duration or ease, or replace its properties."""
    if not (fields := arguments.fields()):
        hint = "Give position, duration, ease, properties or fromProperties."
        raise invalid("INVALID_ARGUMENTS", "There is nothing to change.", hint)
    animation = await animation_of(call, arguments.animation_id)
    if has_relative(fields):
        scene, _, _, element = await target_of(call, animation["element"])
        poses = await asyncio.to_thread(resolved, scene, element, arguments.animation_id, animation | fields)
        fields |= {name: pose for name, pose in poses.items() if name in fields}
    if "ease" in fields:
        fields["ease"] = ease_named(fields["ease"])
    report = {"animationId": arguments.animation_id, "updated": fields}
    return await write(call, {"op": "update_animation", "id": arguments.animation_id, **fields}, report)


class AddKeyframe(WriteArguments):
    animation_id: Id
    percent: _Percent
    properties: _Properties
    ease: Annotated[_Ease, Meta(description="Of the way to it. By default, the animation's.")] | None = None


@tool("studio")
async def studio_add_keyframe(call: Call, arguments: AddKeyframe) -> Record:
    """Make an animation pass through properties at percent (0 to 100) of its duration. One that is there gains them."""
    animation = await animation_of(call, arguments.animation_id)
    kind = (await target_of(call, animation["element"])).element["kind"]
    key, percent, properties = arguments.animation_id, whole(arguments.percent), pose_of(arguments.properties, kind)
    operation = {
        "op": "add_keyframe",
        "id": key,
        "percentage": percent,
        "properties": properties,
        "ease": arguments.ease,
    }
    return await write(
        call, operation, {"animationId": key, "percent": percent, "properties": properties, "dispatched": True}
    )


class DeleteAnimation(WriteArguments):
    animation_id: Id


@tool("studio", destructive=True)
async def studio_delete_animation(call: Call, arguments: DeleteAnimation) -> Record:
    """Delete an animation with its keyframes. One that someone else made or changed waits for a person's approval."""
    await animation_of(call, key := arguments.animation_id)
    return await write(call, {"op": "remove_animation", "id": key}, {"animationId": key, "dispatched": True})
