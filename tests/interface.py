"""The public interface as data, which `pinning.py` stores at a release."""

import inspect
import json
from tempfile import TemporaryDirectory

from support import ROOT

import unseen
import unseen.faker
import unseen.hypothesis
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


def results():
    """What the jobs return. These classes are not exported, so only documented members count."""
    rows = [{"id": number, "size": number % 7} for number in range(40)]
    bakery = ROOT / "examples" / "bakery"
    with TemporaryDirectory() as folder:
        filled = unseen.fill(bakery, f"{folder}/new.db", scale=0.2, seed=0)
    keys = "examples candidates size fresh pattern exact rules near_misses assumption to_dict"
    documented = {
        "learn()": (unseen.learn(rows), "save generate broken __contains__"),
        "fill()": (filled, "new copied reasons notes"),
        "guard()": (unseen.guard(rows, []), "released dropped __next__"),
        "explain(rows)": (unseen.explain(rows), keys),
        "explain(database)": (unseen.explain(bakery), "tables links rules to_dict"),
    }
    found = {}
    for name, (value, names) in documented.items():
        own = {member: getattr(value, member) for member in names.split()}
        calls = {key: parameters(one) if callable(one) else None for key, one in own.items()}
        found[name] = {"call": None, "members": calls, "bases": []}
    return found


def adapters():
    functions = unseen.faker.provider, unseen.hypothesis.from_examples
    return {
        f"{one.__module__}.{one.__name__}": {"call": parameters(one), "members": {}, "bases": []}
        for one in functions
    }


def python():
    return exports() | adapters() | results()


def as_lines():
    return "".join(json.dumps(entry) + "\n" for entry in (python() | flags()).items())
