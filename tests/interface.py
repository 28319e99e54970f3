"""The public interface as data. `python tests/interface.py` prints it, to pin a release."""

import inspect
import json

import unseen
from unseen.cli.main import main

OPERATORS = "and or sub le lt ge gt neg contains iter len getitem bool enter exit"


def parameters(function):
    """Each as its name, its kind, and its default where it has one."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # an exception with the built-in constructor
        return None
    return [
        [one.name, one.kind.name, *([] if one.default is one.empty else [default(one.default)])]
        for one in signature.parameters.values()
    ]


def default(value):
    return "a function" if callable(value) else repr(value)


def members(kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("unseen")]
    operators = {f"__{name}__" for name in OPERATORS.split()}
    names = {name for base in own for name in [*vars(base), *inspect.get_annotations(base)]}
    return {
        name: parameters(member) if inspect.isfunction(member := getattr(kind, name, 0)) else None
        for name in sorted(names)
        if not name.startswith("_") or name in operators
    }


def exports():
    found = {}
    for name in unseen.__all__:
        value = getattr(unseen, name)
        found[name] = {
            "call": parameters(value) if callable(value) else None,
            "members": {},
            "bases": [],
        }
        if inspect.isclass(value):
            found[name]["members"] = members(value)
            found[name]["bases"] = [
                base.__name__
                for base in value.__mro__[1:]
                if base.__name__ in unseen.__all__ or base.__module__ == "builtins"
            ]
    return found


def flags():
    found = {}
    for name, command in main.commands.items():
        for one in command.params:
            info = one.to_info_dict()
            for flag in one.opts if one.param_type_name == "option" else ["argument"]:
                given = info["default"]
                found.setdefault(f"{name} {flag}", {
                    "takes a value": not info.get("is_flag"),
                    "repeatable": one.multiple,
                    "required": one.required,
                    "default": given if type(given) in (int, float, str) else None,
                    "choices": list(info["type"].get("choices", [])),
                })  # fmt: skip
    return found


if __name__ == "__main__":
    for part in exports(), flags():
        for entry in part.items():
            print(json.dumps(entry))
