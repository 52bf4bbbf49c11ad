"""Functions that run on whichever node has their canvas."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import cache, partial, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast, get_type_hints

import msgspec

from impasto.pacing import compute

if TYPE_CHECKING:
    from impasto.engine.engine import Engine

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Function = Callable[Concatenate["Engine", _P], Coroutine[Any, Any, _T]]
_TOPIC = "at_home"
_LARGE_BYTES = 100_000

_functions: dict[str, Callable[..., Awaitable[Any]]] = {}


def at_home(*, writes: bool = False) -> Callable[[_Function[_P, _T]], _Function[_P, _T]]:
    """For a function of the engine and of positional arguments. They and its result cross as JSON, by their types."""

    def register(function: _Function[_P, _T]) -> _Function[_P, _T]:
        name = f"{function.__module__}.{function.__name__}"
        _functions[name] = function

        async def there(engine: "Engine", arguments: tuple[Any, ...], node: str) -> Any:
            answer = await engine.cluster.ask(node, _TOPIC, name.encode() + b" " + msgspec.json.encode(arguments))
            return await compute(len(answer) > _LARGE_BYTES, _decoders(name)[1].decode, answer)

        @wraps(function)
        def anywhere(engine: "Engine", *arguments: Any) -> Awaitable[Any]:
            if not engine.cluster.is_shared:
                return _functions[name](engine, *arguments)
            here = partial(_functions[name], engine, *arguments)
            return engine.cluster.wherever(here, partial(there, engine, arguments), repeatable=lambda: not writes)

        return cast("_Function[_P, _T]", anywhere)

    return register


def offer_at_home(engine: "Engine") -> None:
    async def answer(question: bytes) -> bytes:
        name, _, body = question.partition(b" ")
        arguments = await compute(len(body) > _LARGE_BYTES, _decoders(name.decode())[0].decode, body)
        return msgspec.json.encode(await _functions[name.decode()](engine, *arguments))

    engine.cluster.offer(_TOPIC, answer)


@cache
def _decoders(name: str) -> tuple[msgspec.json.Decoder[Any], msgspec.json.Decoder[Any]]:
    types = get_type_hints(_functions[name])
    result = types.pop("return")
    arguments = tuple(kind for parameter, kind in types.items() if parameter != "engine")
    return msgspec.json.Decoder(tuple.__class_getitem__(arguments)), msgspec.json.Decoder(result)
