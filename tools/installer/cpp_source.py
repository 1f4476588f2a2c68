"""Finds functions and statements in C++ source, without a compiler."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from .additions import DISABLE, END_DISABLE, Addition, Order

# Matches a comment, a raw string, a string, a character or a directive.
_NOT_CODE = re.compile(
    r"""//[^\n]*
      | /\*.*?\*/
      | R"(\w*)\(.*?\)\1"
      | "(?:\\.|[^"\\\n])*"
      | '(?:\\.[^'\n]*|[^'\\\n])'
      | ^[ \t]*\#(?:\\\r?\n|[^\n])*""",
    re.M | re.S | re.X,
)
_CONTROL = re.compile(r"\b(?:if|else|for|while|do|switch|case|default)\b")
# Matches from a function's parameters to its body, past any qualifiers and a
# trailing return type or the initialisers of members.
_TO_BODY = re.compile(r"[\s\w]*(?:(?:->|:)[^;{}]*)?\{")


class Function(NamedTuple):
    head: int  # The offset of the parenthesis that opens its parameters.
    begin: int  # The offset of the body's opening brace.
    end: int  # The offset of its closing brace.


class CppSource:
    """The methods that make an edit return None if it would not be safe."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = text.split("\n")
        # Spaces replace all that is not code, so offsets match the text's.
        self.code = _NOT_CODE.sub(
            lambda found: re.sub(r"[^\n]", " ", found.group()), text
        )

    def classes(self, name: str) -> Iterator[Tuple[int, int]]:
        """Yields the offsets of the braces of each definition of a class."""
        head = rf"\b(?:class|struct)\s+{name}\b[^;{{}}()]*\{{"
        for found in re.finditer(head, self.code):
            yield found.end() - 1, self._closing_bracket(found.end() - 1)

    def definitions(self, name: str) -> Iterator[Function]:
        """Yields every overload of `Function` or `Class::Method` defined here."""
        owner, _, method = name.rpartition("::")
        if method not in self.code:
            return
        prefix = rf"\b{owner}(?:<[^<>]*>)?::\s*" if owner else r"\b"
        yield from self._functions(prefix + method, 0, len(self.code))
        for begin, end in self.classes(owner) if owner else ():
            yield from self._functions(rf"(?<![\w~]){method}", begin, end)

    def statement(self, offset: int) -> Optional[str]:
        """Returns the statement at `offset`, joined into one line.

        Returns None for one that holds a comment, a string or a directive,
        which might not survive that.
        """
        extent = self._extent(offset)
        if extent is None or _CONTROL.match(self.code, extent.start):
            return None
        if self._text[extent] != self.code[extent]:
            return None
        return " ".join(self.code[extent].split()).replace("( ", "(")

    def before(self, offset: int, code: str) -> Optional[List[Addition]]:
        """Puts `code` on the line above the statement at `offset`.

        That is not safe unless code on that line would run exactly when the
        statement does, which is not so under an `if` without braces.
        """
        start = self._statement_start(offset)
        if start is None:
            return None
        line = self._line_of(start)
        return [Addition.like(self._lines[line], line, code)]

    def after(self, offset: int, code: str) -> Optional[List[Addition]]:
        """Like before(), but puts `code` below the statement and its block."""
        extent = self._extent(offset)
        return None if extent is None else [self._below(extent, code, Order.AFTER)]

    def instead(self, offset: int, code: str) -> Optional[List[Addition]]:
        """Disables the statement at `offset`, and puts any `code` below it."""
        extent = self._extent(offset)
        if extent is None:
            return None
        lines = [
            Addition(self._line_of(extent.start), DISABLE, Order.DISABLE),
            Addition(self._line_of(extent.stop) + 1, END_DISABLE, Order.END_DISABLE),
        ]
        if code:
            lines.append(self._below(extent, code, Order.REPLACEMENT))
        return lines

    def last_member(self, end: int, code: str) -> Optional[List[Addition]]:
        """Puts `code` above the brace at `end`, which closes a class."""
        line = self._line_of(end)
        if not self._begins_line(end):
            return None
        return [Addition.like(self._lines[line], line, "  " + code)]

    def include(self, header: str) -> Addition:
        """Includes `header` below the includes at the top of the file.

        It follows the last of those that are inside the fewest `#if` blocks, so
        that it is inside a header guard but not inside any other condition.
        """
        first_code = self._line_of(len(self.code) - len(self.code.lstrip()))
        depth = 0
        last_include_at: Dict[int, int] = {}
        for number, line in enumerate(self._lines[:first_code]):
            if line.startswith("#if"):
                depth += 1
            elif line.startswith("#endif"):
                depth -= 1
            elif line.startswith("#include"):
                last_include_at[depth] = number
        line_number = first_code
        if last_include_at:
            line_number = last_include_at[min(last_include_at)] + 1
        return Addition(line_number, f'#include "{header}"')

    def _functions(self, name: str, begin: int, end: int) -> Iterator[Function]:
        for found in re.compile(name + r"\s*\(").finditer(self.code, begin, end):
            head = found.end() - 1
            body = _TO_BODY.match(self.code, self._closing_bracket(head) + 1)
            if body:
                brace = body.end() - 1
                yield Function(head, brace, self._closing_bracket(brace))

    def _extent(self, offset: int) -> Optional[slice]:
        """Finds the statement at `offset`, if it has its lines to itself."""
        start = self._statement_start(offset)
        if start is None:
            return None
        stop = self._statement_end(start) + 1
        ends_line = re.compile(r"[^\S\n]*\n(?!\s*else\b)").match(self.code, stop)
        return slice(start, stop) if ends_line else None

    def _below(self, extent: slice, code: str, order: Order) -> Addition:
        first_line = self._lines[self._line_of(extent.start)]
        line = self._line_of(extent.stop) + 1
        return Addition.like(first_line, line, code)._replace(order=order)

    def _begins_line(self, offset: int) -> bool:
        return not self._text[self._text.rfind("\n", 0, offset) + 1:offset].strip()

    def _line_of(self, offset: int) -> int:
        return self.code.count("\n", 0, offset)

    def _closing_bracket(self, opening: int) -> int:
        depth = 0
        for bracket in re.compile(r"[(){}]").finditer(self.code, opening):
            depth += 1 if bracket.group() in "({" else -1
            if depth == 0:
                return bracket.start()
        return len(self.code)

    def _statement_start(self, offset: int) -> Optional[int]:
        """Returns None unless the statement begins its line and always runs."""
        boundary = max(self.code.rfind(mark, 0, offset) for mark in ";{}")
        lead = self.code[boundary + 1:offset].lstrip()
        start = offset - len(lead)
        if "\n" not in self.code[boundary:start]:
            return None
        if lead.count(")") > lead.count("("):
            # The boundary was a semicolon in the head of a `for`.
            return None
        if re.match(r"if\s*\(", lead):
            condition = self.code.index("(", start)
            return start if offset < self._closing_bracket(condition) else None
        return None if _CONTROL.search(lead) else start

    def _statement_end(self, start: int) -> int:
        """Returns the offset of its semicolon, or of the end of its block."""
        has_block = bool(_CONTROL.match(self.code, start))
        offset = start
        while offset < len(self.code) and self.code[offset] != ";":
            if self.code[offset] in "({":
                is_block = has_block and self.code[offset] == "{"
                offset = self._closing_bracket(offset)
                if is_block:
                    break
            offset += 1
        return offset
