"""Defaults that suit a recipe's other settings, also after `dataclasses.replace`."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

Value = TypeVar("Value", int, float, str)
Setting = TypeVar("Setting")


class Default:
    """Marks a value that the user did not choose. `usual` is its value in the plainest recipe."""

    usual: Any


class _Int(Default, int): ...


class _Float(Default, float): ...


class _Str(Default, str): ...


def default(usual: Value, now: float | None = None) -> Value:
    """`usual`, or `now` in its place, as a value that a recipe is free to change."""
    marked = {int: _Int, float: _Float, str: _Str}[type(usual)](usual if now is None else now)
    marked.usual = usual
    return cast(Value, marked)


def chosen_or(value: Setting, suited: Setting) -> Setting:
    """`value` if the user chose it, and otherwise what suits better than the recipe can know."""
    return suited if isinstance(value, Default) else value


def settle(
    recipe: Any, checks: Mapping[str, Callable[[str, Any], Any]], suited: Mapping[str, float]
) -> None:
    """Check a frozen recipe, and give each setting its one type or else its `suited` default."""
    for name, check in checks.items():
        value = getattr(recipe, name)
        chosen = not isinstance(value, Default)
        value = check(name, value) if chosen else default(value.usual, suited.get(name))
        object.__setattr__(recipe, name, value)
