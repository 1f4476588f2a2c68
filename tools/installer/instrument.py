"""Finds where --instrument puts calls to the probes of cyber/event/probes.h."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from .additions import Addition
from .cpp_source import CppSource

DIRECTORIES = ("cyber/croutine", "cyber/scheduler", "cyber/transport")
HEADER = "cyber/event/probes.h"


class Place(NamedTuple):
    """Where in a fork's source one event is recorded.

    In each of `functions`, `call` goes before (or `after`) every statement that
    matches the regular expression `anchor`. Forks name some functions
    differently, so it is enough that one of them has a match.

    In `call`, `{0}` stands for the variable that the anchor's group captured,
    and `{info}` for the function's MessageInfo parameter.
    """

    event: str
    functions: Tuple[str, ...]
    anchor: str
    call: str
    after: bool = False


_SWAP = r"\bSwapContext\("
_PICK = r"\breturn\s+(?!nullptr\b)(\w+);"
_WAKE = r"\b(\w+)->state\(\)(?=[^;]*SetUpdateFlag)"
_QUEUE = r"\b(?:emplace|emplace_back|push_back)\((?:[^;]*,\s*)?(\w+)\);"
_SERIALIZE = r"\bSerializeTo(?:Array|String|ArenaMessageWrapper)\("
_DELIVER = r"\blistener\(\s*[^;]+,\s*(\w+)\);"

_SHM_TRANSMIT = ("ShmTransmitter::Transmit",)
_RTPS_TRANSMIT = ("RtpsTransmitter::Transmit",)

PLACES = [
    Place("SWAP_IN", ("CRoutine::Resume",), _SWAP, "ProbeSwapIn(*this)"),
    Place("SWAP_OUT", ("CRoutine::Resume",), _SWAP, "ProbeSwapOut(*this)",
          after=True),
    *(Place("NOTIFY_IN", (f"Scheduler{policy}::NotifyProcessor",), _WAKE,
            "ProbeNotify(*{0})")
      for policy in ("Classic", "Choreography")),
    *(Place("NEXT_RT", (f"{policy}Context::NextRoutine",), _PICK,
            "ProbeNextRoutine(*{0})")
      for policy in ("Classic", "Choreography")),
    # The choreography scheduler queues a pinned task in Enqueue, and any other
    # task in DispatchTask.
    *(Place("RT_CREATE", (function,), _QUEUE, "ProbeCreate(*{0})")
      for function in ("SchedulerClassic::DispatchTask",
                       "SchedulerChoreography::DispatchTask",
                       "ChoreographyContext::Enqueue")),
    *(Place("SERIALIZE", functions, _SERIALIZE,
            "ProbeSerialize(this->attr_, {info})", after=True)
      for functions in (_SHM_TRANSMIT, _RTPS_TRANSMIT)),
    Place("SEND", _SHM_TRANSMIT + ("ShmTransmitter::Publish",),
          r"->Notify\(", "ProbeSend(this->attr_, {info})"),
    Place("SEND", _RTPS_TRANSMIT, r"->[Ww]rite\(",
          "ProbeSend(this->attr_, {info})"),
    Place("MESSAGE_ARRIVE", ("ShmDispatcher::ThreadFunc",), r"->Listen\(",
          "ProbeShmArrive()", after=True),
    Place("MESSAGE_ARRIVE", ("SubListener::onNewDataMessage",
                             "SubscriberListener::on_data_available"),
          r"\bcallback_\([^;]*?\b(\w*channel\w*)\s*[,)]",
          "ProbeRtpsArrive({0})"),
    Place("OBTAIN", ("ShmDispatcher::ReadMessage",
                     "ShmDispatcher::ReadArenaMessage"),
          r"\bOn(?:Arena)?Message\(\s*(\w+),", "ProbeObtain({0})"),
    *(Place("DESERIALIZE", (f"{transport}Dispatcher::AddListener",), _DELIVER,
            "ProbeDeserialize({0}.seq_num())")
      for transport in ("Shm", "Rtps")),
]


class Instrumentation(NamedTuple):
    additions: Dict[str, List[Addition]]
    missing: List[Place]


def is_source(path: str) -> bool:
    return path.endswith((".cc", ".h")) and not path.endswith("_test.cc")


def locate(texts: Dict[str, str]) -> Instrumentation:
    """Looks for every place in `texts`, which maps paths to source code."""
    sources = {path: CppSource(text) for path, text in texts.items()}
    result = Instrumentation({}, [])
    for place in PLACES:
        calls = [
            (path, call)
            for path, source in sources.items()
            for call in _calls(place, source)
        ]
        if not calls or any(call is None for _, call in calls):
            result.missing.append(place)
        for path, call in calls:
            if call is not None:
                result.additions.setdefault(path, []).append(call)
    for path, additions in result.additions.items():
        additions.append(sources[path].include(HEADER))
    return result


def _calls(place: Place, source: CppSource) -> Iterator[Optional[Addition]]:
    """Yields a call for each match, or None where no call can safely go."""
    beside = source.after if place.after else source.before
    for name in place.functions:
        for function in source.definitions(name):
            info = re.search(r"\bMessageInfo\s*&\s*(\w+)", function.parameters)
            for anchor in re.compile(place.anchor).finditer(
                source.code, function.begin, function.end
            ):
                call = place.call.format(
                    *anchor.groups(),
                    info=info.group(1) if info else "this->msg_info_",
                )
                yield beside(anchor.start(), f"event::{call};")
