#ifndef CYBER_EVENT_FORMAT_COMPACT_FIELDS_H_
#define CYBER_EVENT_FORMAT_COMPACT_FIELDS_H_

// The numbers of the fields in compact_trace.proto that the recorder writes.

namespace apollo {
namespace cyber {
namespace event {

struct BlockField {
  enum {
    kEvents = 1,
    kKindBits = 2,
    kFirstNs = 3,
    kDictionaryId = 4,
    kDictionaryDistance = 5,
    kFirstSubject = 6,
    kSubjects = 7,
    kFirstKind = 8,
    kKinds = 9,
    kSeqSteps = 10,
    kStamps = 11,
    kAdders = 12,
    kCauses = 13,
    kOpening = 14,
    kClosedNs = 15,
    kUsages = 17,
    kStops = 18,
  };
};

struct SubjectField {
  enum { kName = 1, kWriterId = 2 };
};

struct KindField {
  enum {
    kType = 1,
    kId = 2,
    kSubject = 3,
    kProcessor = 4,
    kState = 5,
    kSeqStep = 6,
    kListsSeqStep = 7,
    kListsStamp = 8,
    kListsAdder = 9,
    kReader = 10,
    kListsCauses = 11,
    kOmitsCauses = 12,
    kTask = 13,
    kListsUsage = 14,
  };
};

struct StopField {
  enum { kStampNs = 1, kMinNs = 2, kMaxNs = 3 };
};

struct OpeningField {
  enum { kVersion = 1, kOpenedNs = 2 };
};

}  // namespace event
}  // namespace cyber
}  // namespace apollo

#endif  // CYBER_EVENT_FORMAT_COMPACT_FIELDS_H_
