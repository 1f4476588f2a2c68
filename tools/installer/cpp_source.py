"""Finds functions and statements in C++ source, without a compiler."""

import re
from typing import Dict, Iterator, NamedTuple, Optional

from .additions import Addition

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


class Function(NamedTuple):
    parameters: str
    begin: int  # The offset of the body's opening brace.
    end: int  # The offset of its closing brace.


class CppSource:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        # Spaces replace all that is not code, so offsets match the text's.
        self.code = _NOT_CODE.sub(
            lambda found: re.sub(r"[^\n]", " ", found.group()), text
        )

    def definitions(self, name: str) -> Iterator[Function]:
        """Yields every overload of `Class::Method` that is defined here."""
        owner, method = name.split("::")
        head = rf"\b{owner}(?:<[^<>]*>)?::\s*{method}\s*\("
        for found in re.finditer(head, self.code):
            close = self._closing_bracket(found.end() - 1)
            body = re.compile(r"[\s\w]*\{").match(self.code, close + 1)
            if body:
                begin = body.end() - 1
                parameters = self.code[found.end():close]
                end = self._closing_bracket(begin)
                yield Function(parameters, begin, end)

    def before(self, offset: int, code: str) -> Optional[Addition]:
        """Puts `code` on the line above the statement at `offset`.

        Returns None if code on that line would not run exactly when the
        statement does, as under an `if` without braces.
        """
        start = self._statement_start(offset)
        if start is None:
            return None
        line = self._line_of(start)
        return Addition.like(self._lines[line], line, code)

    def after(self, offset: int, code: str) -> Optional[Addition]:
        """Like before(), but puts `code` below the statement and its block."""
        start = self._statement_start(offset)
        if start is None:
            return None
        end = self._statement_end(start)
        rest = self.code[end + 1:]
        if not re.match(r"[^\S\n]*\n(?!\s*else\b)", rest):
            return None
        first_line = self._lines[self._line_of(start)]
        return Addition.like(first_line, self._line_of(end) + 1, code)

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
