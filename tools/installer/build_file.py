"""Reads and writes Bazel BUILD files, whose syntax is a subset of Python's."""

import ast
import json
from typing import Any, Dict, List, NamedTuple

from .tree import Refusal, to_bytes


class Computed(NamedTuple):
    """A value that is not a literal, such as `["a.cc"] + select(...)`."""

    known: List[str]  # These are the items of the plain lists in the sum.


class Rule(NamedTuple):
    """A top-level statement. `kind` is the function it calls, if any."""

    kind: str
    attributes: Dict[str, Any]
    lines: range = range(0)  # Lines are counted from 0.

    @property
    def name(self) -> str:
        return str(self.attributes.get("name", ""))

    def strings(self, attribute: str) -> List[str]:
        """Returns those items of a list attribute that are written out."""
        return _items(self.attributes.get(attribute))

    def is_literal(self) -> bool:
        values = self.attributes.values()
        return not any(isinstance(value, Computed) for value in values)

    def is_public(self) -> bool:
        return "//visibility:public" in self.strings("visibility")

    def files(self) -> List[str]:
        return self.strings("srcs") + self.strings("hdrs")


def parse(path: str, text: str) -> List[Rule]:
    try:
        statements = ast.parse(to_bytes(text).decode("ascii", "ignore")).body
    except (SyntaxError, ValueError) as error:
        raise Refusal(f"cannot read {path}: {error}")
    lines = text.split("\n")
    starts = [statement.lineno - 1 for statement in statements]
    rules = []
    for statement, start, end in zip(
        statements, starts, starts[1:] + [len(lines)]
    ):
        # Blank lines and comments before the next statement belong to that one.
        while end > start and lines[end - 1].strip()[:1] in ("", "#"):
            end -= 1
        kind, attributes = "", {}
        call = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
            kind = call.func.id
            attributes = {str(k.arg): _value(k.value) for k in call.keywords}
        rules.append(Rule(kind, attributes, range(start, end)))
    return rules


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return Computed(_items(_value(node.left)) + _items(_value(node.right)))
    try:
        return ast.literal_eval(node)
    except ValueError:
        return Computed([])


def _items(value: Any) -> List[str]:
    if isinstance(value, Computed):
        return value.known
    return value if isinstance(value, list) else []


def absolute(label: str, package: str) -> str:
    """Spells a label that appears in `package` in full, as //package:name."""
    if not label.startswith(("//", "@")):
        return f"//{package}:{label.lstrip(':')}"
    if label.startswith("//") and ":" not in label:
        return f"{label}:{label.rsplit('/', 1)[1]}"
    return label


def shortest(label: str, package: str) -> str:
    """Abbreviates an absolute label as far as a rule in `package` may."""
    owner, _, name = label.partition(":")
    if owner == "//" + package:
        return ":" + name
    return owner if owner.endswith("/" + name) else label


def render(rule: Rule) -> str:
    lines = [rule.kind + "("]
    for key, value in rule.attributes.items():
        if isinstance(value, list) and len(value) > 1:
            lines.append(f"    {key} = [")
            lines += [f"        {json.dumps(item)}," for item in value]
            lines.append("    ],")
        elif isinstance(value, bool):
            lines.append(f"    {key} = {value},")
        elif value != []:
            lines.append(f"    {key} = {json.dumps(value)},")
    return "\n".join(lines + [")"])
