"""The public interface as plain data. `python interface.py` prints that of the installed code."""

import enum
import importlib
import importlib.util
import inspect
import json

MODULES = ("planner", "planner.learn", "planner.model.cursor", "domains", "domains.fixtures")
NEEDS = {"planner.learn": "torch"}


def parameters(function):
    """Each parameter's name, kind and default; None where compiled code hides them."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return None
    return [
        [each.name, each.kind.name, None if each.default is each.empty else _literal(each.default)]
        for each in signature.parameters.values()
    ]


def _literal(default):
    plain = default is None or type(default) in (bool, int, float, str, tuple)
    return repr(default) if plain or repr(default) == "True" else "..."


def describe(value):
    if not inspect.isclass(value):
        return {"call": parameters(value) if inspect.isroutine(value) else None}
    ours = [base for base in value.__mro__ if base.__module__.startswith(("planner", "domains"))]
    members = {}
    for name in sorted({name for base in ours for name in vars(base) if name[0] != "_"}):
        member = getattr(value, name)
        members[name] = parameters(member) if inspect.isroutine(member) else None
    return {
        "call": None if issubclass(value, enum.Enum) else parameters(value),
        "members": members,
        "bases": [base.__name__ for base in value.__mro__ if _is_public(base)],
    }


def _is_public(kind):
    import planner

    return kind.__module__ == "builtins" or kind.__name__ in planner.__all__


def exports(name):
    module = importlib.import_module(name)
    names = getattr(module, "__all__", None) or [
        key
        for key, value in vars(module).items()
        if key[0] != "_" and getattr(value, "__module__", None) == name
    ]
    return {key: describe(getattr(module, key)) for key in sorted(names)}


def flags():
    """By command: each spelling of each option, with the choices that it takes."""
    from planner.cli import COMMANDS, main

    return {
        name: {
            spelling: sorted(map(str, getattr(option.type, "choices", ())))
            for option in main.get_command(None, name).params
            for spelling in option.opts + option.secondary_opts
            if spelling.startswith("-")
        }
        for name in COMMANDS
    }


if __name__ == "__main__":
    lines = [
        json.dumps([module, name, shape])
        for module in MODULES
        for name, shape in exports(module).items()
    ]
    lines += [json.dumps(["flags", name, options]) for name, options in flags().items()]
    print("\n".join(lines))
