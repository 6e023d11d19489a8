"""For the time of a check, every draw of `random` and of NumPy is a choice of the current run.

The methods are replaced on the generators' classes, so each generator is followed wherever it is
kept, SciPy's too. Outside a run, and in other threads, they act as ever.
"""

from __future__ import annotations

import contextlib
import copy
import ctypes
import functools
import gc
import math
import pickle
import random
import sys
import types
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any

import numpy as np
from sympy.core import random as sympy_random

from exact_mssp.errors import NeedsAnAuditError
from exact_mssp.testing.exact import numpy_calls, plain_calls
from exact_mssp.testing.exact.carried import Carried
from exact_mssp.testing.exact.choices import RandomChoices
from exact_mssp.testing.exact.uniform import FUNCTIONS, UniformDraw

current: ContextVar[RandomChoices | None] = ContextVar("choices", default=None)

GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
_NO_DRAWS = ("getstate", "get_state", "spawn", "bit_generator", "VERSION")
_GLOBAL = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
# SymPy shuffles the order in which it tries facts, which changes no result.
_OF_SYMPY = [each for each in vars(sympy_random).values() if isinstance(each, random.Random)]
_BOUND = (types.MethodType, types.BuiltinMethodType)


@contextlib.contextmanager
def following(functions: Iterable[Any]) -> Iterator[None]:
    """Make every random draw a choice of the current run, for the time of the `with` block.

    Names that modules have imported are followed too, as are those of these functions.
    """
    inner = (each.func if isinstance(each, functools.partial) else each for each in functions)
    own = [x for each in inner for x in (getattr(each, "__globals__", {}), {"": each})]
    before, replaced = [*map(_state_of, _GLOBAL)], dict[int, tuple[Any, Any]]()

    def followed(value: Any) -> Any:
        if id(value) not in replaced and (new := _followed_function(value)) is not None:
            replaced[id(value)] = value, new
        return replaced.get(id(value), (value, value))[1]

    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        for kind in (*GENERATORS, random.SystemRandom):
            for name, method in _followed_methods(kind).items():
                stack.callback(_set_method, kind, name, vars(kind).get(name))
                _set_method(kind, name, method)
        for bits in np.random.BitGenerator.__subclasses__():
            if state := vars(bits).get("state"):
                stack.callback(_set_method, bits, "state", state)
                _set_method(bits, "state", property(state.__get__, _followed_return(state.__set__)))
        try:
            _rebind(own, followed)
            yield
        finally:
            originals = {id(new): old for old, new in replaced.values()}
            _rebind(own, lambda value: originals.get(id(value), value))
        if [*map(_state_of, _GLOBAL)] != before:
            raise NeedsAnAuditError(
                "it draws from the global generator in a way that cannot be followed: in compiled "
                "code, in another thread, or by a function that it stored before the check"
            )


def _rebind(more: list[dict[str, Any]], changed: Callable[[Any], Any]) -> None:
    modules = (x for x in [*sys.modules.values()] if type(x) is types.ModuleType)
    for names in (*more, *map(vars, modules)):
        for name, value in [*names.items()]:
            if type(value) in _BOUND and (new := changed(value)) is not value:
                names[name] = new
            elif type(value) is types.FunctionType and value.__defaults__:
                defaults = value.__defaults__
                if any(type(x) in _BOUND for x in defaults):  # As in def draw(u=random.random).
                    value.__defaults__ = (
                        *(changed(x) if type(x) in _BOUND else x for x in defaults),
                    )


def _followed_function(value: Any) -> Any:
    """Return what stands in for a generator's method or for `math.log`; or None for any other."""
    owner, name = value.__self__, getattr(value, "__name__", "")
    if owner is math and name in FUNCTIONS:

        def of_a_draw(_: Any, x: Any, *base: Any) -> Any:
            return getattr(x, name)(*base) if type(x) is UniformDraw else value(x, *base)

        return types.MethodType(of_a_draw, math)
    return getattr(owner, name, None) if issubclass(type(owner), GENERATORS) else None


def _set_method(kind: type, name: str, method: Any) -> None:
    """Set a method of a class, or take it away if it is None.

    NumPy's classes are compiled, and refuse `setattr`.
    """
    (methods,) = gc.get_referents(vars(kind))
    if method is None:
        del methods[name]
    else:
        methods[name] = method
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


@functools.cache
def _followed_methods(kind: Any) -> dict[str, Callable[..., Any]]:
    is_plain = issubclass(kind, random.Random)
    imitations = plain_calls.IMITATIONS if is_plain else numpy_calls.IMITATIONS
    spare = np.random.default_rng(0) if kind is np.random.Generator else kind(0)
    skipped = (*_NO_DRAWS, *(plain_calls.MADE_OF_THESE if is_plain else ()))
    names = (x for x in dir(kind) if x in imitations or not (x.startswith("_") or x in skipped))
    return {
        name: _followed_seed(kind.seed)
        if name == "seed"
        else _followed_return(getattr(kind, name))
        if name in ("setstate", "set_state")
        else _followed_draw(name, getattr(kind, name), imitations.get(name), spare)
        for name in names
    }


def _followed_draw(name: str, real: Any, imitation: Any, spare: Any) -> Callable[..., Any]:
    @functools.wraps(real)
    def draw(generator: Any, *arguments: Any, **options: Any) -> Any:
        if (choices := current.get()) is None or generator in _OF_SYMPY:
            return real(generator, *arguments, **options)
        if id(generator) not in choices.generators:
            choices.generators[id(generator)] = generator
            choices.start_a_stream(_state_of(generator), generator)
        arguments, options = _changed(arguments, options, _listed)
        rehearsed = (
            _changed(arguments, options, copy.copy) if name in numpy_calls.IN_PLACE else None
        )
        token = current.set(None)
        try:
            given, named = rehearsed or (arguments, options)
            like = real(spare, *given, **named)
        finally:
            current.reset(token)
        if imitation is None:
            return Carried.of(like, f"a draw of {name}", choices)
        return imitation(choices, like, *arguments, **options)

    return draw


def _changed(arguments: Any, options: Any, change: Callable[[Any], Any]) -> tuple[Any, Any]:
    return (*map(change, arguments),), {name: change(value) for name, value in options.items()}


def _listed(argument: Any) -> Any:
    """Return an iterator as a list, since it must serve both the real call and its imitation."""
    return [*argument] if hasattr(argument, "__next__") else argument


def _followed_seed(real: Any) -> Callable[..., Any]:
    @functools.wraps(real)
    def seed(generator: Any, *arguments: Any, **options: Any) -> None:
        choices, given = current.get(), [*arguments, *options.values()]
        if choices is None or generator not in _GLOBAL:
            real(generator, *arguments, **options)
            if choices is not None:
                choices.generators.pop(id(generator), None)
        elif given and given[0] is not None:
            choices.start_a_stream((id(generator), repr(given)))

    return seed


def _followed_return(real: Any) -> Callable[..., Any]:
    """Return a setter of a generator's state that refuses once the generator has drawn.

    The generator would repeat those draws from a saved state.
    """

    def set_state(generator: Any, state: Any) -> None:
        if (choices := current.get()) is not None:
            used = choices.generators.values()
            if any(generator in (x, getattr(x, "bit_generator", None)) for x in used):
                raise choices.repeats_its_draws()
        real(generator, state)

    return set_state


def _state_of(generator: Any) -> Hashable:
    if isinstance(generator, random.SystemRandom):
        return id(generator)
    if isinstance(generator, random.Random):
        return generator.getstate()
    is_modern = isinstance(generator, np.random.Generator)
    return pickle.dumps(generator.bit_generator.state if is_modern else generator.get_state(False))
