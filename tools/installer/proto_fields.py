"""Compares versions of perf_conf.proto, and finds its fields in configs."""

import re
from typing import Dict, Iterator, List, Set, Tuple

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.S)
_TOKEN = re.compile(r'"[^"]*"|[\w.]+|\S')
_CONFIG_TOKEN = re.compile(r"""\#.*|"(?:\\.|[^"\\])*"|'[^']*'|\w+|[{}<>]""")


def declarations(proto: str) -> Dict[str, List[str]]:
    """Maps the dotted name of each field and enum value to its tokens."""
    found = {}
    scopes: List[str] = []
    tokens: List[str] = []
    for token in _TOKEN.findall(_COMMENT.sub(" ", proto)):
        if token not in ("{", "}", ";"):
            tokens.append(token)
            continue
        if token == "{":
            scopes += tokens[-1:] or [""]
        elif token == "}":
            del scopes[-1:]
        elif scopes and "=" in tokens[1:] and tokens[0] != "option":
            name = tokens[tokens.index("=") - 1]
            found[".".join(scopes + [name])] = tokens
        tokens = []
    return found


def unmatched(proto: str, other: str) -> List[str]:
    """Names what `proto` declares and `other` lacks or declares differently."""
    others = declarations(other)
    return [
        name
        for name, tokens in declarations(proto).items()
        if others.get(name) != tokens
    ]


def uses(config: str, names: Set[str]) -> Iterator[Tuple[int, str]]:
    """Yields a line number and a field wherever `config` sets one of `names`.

    The names are dotted, as in "PerfConf.output_dir".
    """
    scopes: List[str] = []
    word = ""
    for found in _CONFIG_TOKEN.finditer(config):
        token = found.group()
        if token in ("{", "<"):
            scopes.append(word)
        elif token in ("}", ">"):
            del scopes[-1:]
        elif token[0] not in "#\"'":
            word = token
            if scopes == ["perf_conf"] and "PerfConf." + word in names:
                yield config.count("\n", 0, found.start()) + 1, word
