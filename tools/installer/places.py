"""Says where --instrument puts the probes of cyber/event/probes.h."""

import enum
from typing import NamedTuple, Tuple

DIRECTORIES = tuple(
    "cyber/" + name
    for name in "component croutine node scheduler service task transport".split()
)
HEADER = "cyber/event/probes.h"


class Edit(enum.Enum):
    BEFORE = enum.auto()  # The code goes above the statement.
    AFTER = enum.auto()  # It goes below the statement.
    INSTEAD = enum.auto()  # It replaces the statement. It may be empty.
    MEMBER = enum.auto()  # It goes at the end of a class, and has no anchor.


class Place(NamedTuple):
    """One edit to a fork's source.

    In each of `scopes`, which are functions or classes, it is made at every
    statement that has a match for the regular expression `anchor`. Forks name
    some functions differently, so it is enough that one of them has a match.

    In `code`, `{0}` and so on stand for the groups of `shape`, which must match
    the whole statement as if it were on one line, or else for those of
    `anchor`. `{info}`, `{role}` and `{config}` stand for the last parameter
    above it that is a MessageInfo, a RoleAttributes or a TimerComponentConfig.
    """

    what: str
    scopes: Tuple[str, ...]
    anchor: str
    edit: Edit
    code: str
    shape: str = ""
    # Whether only some forks have such a statement.
    optional: bool = False


class Feature(NamedTuple):
    """Edits that would record something false unless all of them were made."""

    # What a trace has with them, as in "the trace will lack ...".
    gain: str
    places: Tuple[Place, ...]
    needs: Tuple["Feature", ...] = ()


def _probe(what: str, scopes: str, anchor: str, call: str, edit: Edit = Edit.BEFORE) -> Place:
    return Place(what, tuple(scopes.split()), anchor, edit, f"event::{call};")


def _scope(what: str, scopes: str, anchor: str, declaration: str) -> Place:
    code = f"const event::{declaration};"
    return Place(what, tuple(scopes.split()), anchor, Edit.BEFORE, code)


def _rewrite(what: str, scopes: str, anchor: str, shape: str, code: str) -> Place:
    return Place(what, tuple(scopes.split()), anchor, Edit.INSTEAD, code, shape)


_SWAP = r"\bSwapContext\("
_PICK = r"\breturn\s+(?!nullptr\b)(\w+);"
_WAKE = r"\b(\w+)->state\(\)(?=[^;]*SetUpdateFlag)"
_QUEUE = r"\b(?:emplace|emplace_back|push_back)\((?:[^;]*,\s*)?(\w+)\);"
_SERIALIZE = r"\bSerializeTo(?:Array|String|ArenaMessageWrapper)\("
_DELIVER = r"\blistener\(\s*[^;]+,\s*(\w+)\);"
_CREATE_TASK = r"->CreateTask\("
_TRANSMIT = r"\b(\w+)->Transmit\(\s*\w+,\s*(\w+)\)"

# Each of these records one event, and needs no other edit.
EVENTS = [
    _probe("SWAP_IN", "CRoutine::Resume", _SWAP, "ProbeSwapIn(*this)"),
    _probe("SWAP_OUT", "CRoutine::Resume", _SWAP, "ProbeSwapOut(*this)", Edit.AFTER),
    *(_probe("NOTIFY_IN", f"Scheduler{policy}::NotifyProcessor", _WAKE, "ProbeNotify(*{0})")
      for policy in ("Classic", "Choreography")),
    *(_probe("NEXT_RT", f"{policy}Context::NextRoutine", _PICK, "ProbeNextRoutine(*{0})")
      for policy in ("Classic", "Choreography")),
    # The choreography scheduler queues a pinned task in Enqueue, and any other
    # task in DispatchTask.
    *(_probe("RT_CREATE", function, _QUEUE, "ProbeCreate(*{0})")
      for function in ("SchedulerClassic::DispatchTask",
                       "SchedulerChoreography::DispatchTask",
                       "ChoreographyContext::Enqueue")),
    *(_probe("SERIALIZE", f"{transport}Transmitter::Transmit", _SERIALIZE,
             "ProbeSerialize(this->attr_, {info})", Edit.AFTER)
      for transport in ("Shm", "Rtps")),
    _probe("SEND", "ShmTransmitter::Transmit ShmTransmitter::Publish", r"->Notify\(",
           "ProbeSend(this->attr_, {info})"),
    _probe("SEND", "RtpsTransmitter::Transmit", r"->[Ww]rite\(", "ProbeSend(this->attr_, {info})"),
    _probe("MESSAGE_ARRIVE", "ShmDispatcher::ThreadFunc", r"->Listen\(", "ProbeShmArrive()",
           Edit.AFTER),
    _probe("MESSAGE_ARRIVE", "SubListener::onNewDataMessage SubscriberListener::on_data_available",
           r"\bcallback_\([^;]*?\b(\w*channel\w*)\s*[,)]", "ProbeRtpsArrive({0})"),
    _probe("OBTAIN", "ShmDispatcher::ReadMessage ShmDispatcher::ReadArenaMessage",
           r"\bOn(?:Arena)?Message\(\s*(\w+),", "ProbeObtain({0})"),
    *(_probe("DESERIALIZE", f"{transport}Dispatcher::AddListener", _DELIVER,
             "ProbeDeserialize({0}.seq_num())")
      for transport in ("Shm", "Rtps")),
]

_COROUTINES = Feature("the causes of work in coroutines", (
    *(Place("a coroutine's causes", ("CRoutine",), "", Edit.MEMBER, code)
      for code in ("event::RoutineTrace perf_trace_;", "friend class event::RoutineTrace;")),
    _scope("a coroutine's causes", "CRoutine::Resume", _SWAP,
           "ResumeScope perf_scope(perf_trace_.causes())"),
))

_SEND = _rewrite(
    "TRANSMIT_BEGIN", "Transmitter::Transmit", r"\bTransPerf::TRANSMIT_BEGIN\b",
    r".*AddTransportEvent\(.*TRANSMIT_BEGIN, (\S+), (\S+)\.seq_num\(\)\);",
    "event::ProbeTransmit({0}, {1});",
)

_IDS = Feature("the ids of messages", (
    _SEND,
    # This is how wheelos/core sends a loaned message.
    _SEND._replace(scopes=("ShmTransmitter::Publish",), optional=True),
    _rewrite("DISPATCH", "ReceiverManager::GetReceiver", r"\bTransPerf::DISPATCH\b",
             r".*AddTransportEvent\(.*", ""),
    _rewrite("DISPATCH", "ReceiverManager::GetReceiver", r"->Dispatch\(",
             r"(.*->Dispatch)\((\S+), (\w+)\);",
             "{0}({1}, event::ProbeDispatch({1}, {info}, {2}));"),
))

_NEXT_SEQ = r"(?<![>.])\b(\w+_)\.set_seq_num\(NextSeqNum\(\)\)"

# Two threads that write at once share the transmitter's counter and its
# MessageInfo, so one could send its message under the other's seq.
_OWN_SEQS = Feature("distinct ids for what two threads write at once", (
    # The local copy hides the member from the rest of the function.
    Place("a seq", ("Transmitter::Transmit",), _NEXT_SEQ, Edit.BEFORE, "auto {0} = this->{0};"),
    Place("a lock", ("Transmitter",), "", Edit.MEMBER, "event::SeqLock perf_seq_lock_;"),
    _rewrite("a seq", "Transmitter::Transmit", _NEXT_SEQ, r"(\S+)\(NextSeqNum\(\)\);",
             "{0}(perf_seq_lock_.Draw([this] {{ return NextSeqNum(); }}));"),
))

_CAUSES = (_COROUTINES, _IDS)

_JOBS = Feature("the causes of Async jobs", (
    _rewrite("a job", "TaskManager::Enqueue", r"\btask_queue_->Enqueue\(",
             r"(task_queue_->Enqueue)\((.+)\);",
             "{0}(event::ProbeJob<croutine::CRoutine>({1}));"),
), needs=(_COROUTINES,))

# A feature comes after those that it needs.
FEATURES = [
    _COROUTINES,
    _IDS,
    _OWN_SEQS,
    Feature("the callbacks of readers and Components", (
        *(_rewrite(f"a callback with {inputs}", "CreateRoutineFactory",
                   r"\bf\(\s*\w+" + r",\s*\w+" * others + r"\)", r"f\((.+)\);",
                   "event::ProbeCallback(CRoutine::GetCurrentRoutine(), f, {0});")
          for others, inputs in enumerate(("one input", "two inputs", "three inputs",
                                           "four inputs"))),
        _scope("a reader with no callback", "Reader::Init", _CREATE_TASK,
               "NextTaskScope perf_scope(event::KindOfReader(reader_func_))"),
    ), needs=_CAUSES),
    Feature("the links through Observe", tuple(
        _rewrite("an observed message", f"Reader::Get{which}Observed",
                 r"\breturn\s+(?!nullptr\b)", r"return (.+);", "return event::ProbeUse({0});")
        for which in ("Latest", "Oldest")
    ), needs=_CAUSES),
    _JOBS,
    Feature("the time that Async jobs wait", (
        _scope("the pool's tasks", "TaskManager::TaskManager", _CREATE_TASK,
               "NextTaskScope perf_scope(event::TaskKind::kPool)"),
    ), needs=(_JOBS,)),
    Feature("service calls", (
        _probe("a request", "Client::AsyncSendRequest", _TRANSMIT,
               "ProbeTransmit({0}->attributes().channel_id(), {1})"),
        _probe("a request's callback", "Client::AsyncSendRequest",
               r"\bstd::forward<CallbackType>\((\w+)\)", "ProbeResponseCallback(&{0})"),
        _probe("a request's arrival", "Service::Init", r"\bEnqueue\(",
               "ProbeRequest({role}, {info})"),
        _scope("a request's handler", "Service::HandleRequest", r"\bservice_callback_\(",
               "HandlerScope perf_scope(request_receiver_->attributes(), {info})"),
        _probe("a response", "Service::SendResponse", _TRANSMIT,
               "ProbeRespond({0}->attributes(), {1})"),
        _rewrite("a response's arrival", "Client::Init", r"\bresponse_callback_\(",
                 r"(\w+)\((\w+, \w+)\);", "event::ProbeResponse({role}, {0}, {1});"),
        _rewrite("an awaited response", "Client::SendRequest", r"\breturn\s+\w+\.get\(\)",
                 r"return (.+);", "return event::ProbeUse({0});"),
    ), needs=_CAUSES),
    Feature("the tasks of TimerComponents", (
        _rewrite("a timer's name", "TimerComponent::Initialize", r"\bnew Timer\(",
                 r"(.*new Timer)\((.+, .+, \w+)\)\);",
                 "{0}(event::ProbeTimer(TimerOption({1}), {config}.name())));"),
    )),
]
