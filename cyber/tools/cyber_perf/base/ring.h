#ifndef CYBER_TOOLS_CYBER_PERF_BASE_RING_H_
#define CYBER_TOOLS_CYBER_PERF_BASE_RING_H_

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace apollo::cyber::perf {

constexpr int64_t kNoIndex = -1;

// A queue whose elements keep their index for as long as they are in it: the
// n-th ever pushed has index n. An unused one allocates nothing.
template <typename T>
class Ring {
 public:
  int64_t begin_index() const { return begin_; }
  int64_t end_index() const { return end_; }
  int64_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }
  int64_t capacity() const { return mask_ + 1; }
  bool Contains(int64_t index) const { return index >= begin_ && index < end_; }

  T& operator[](int64_t index) { return slots_[index & mask_]; }
  const T& operator[](int64_t index) const { return slots_[index & mask_]; }
  T& front() { return (*this)[begin_]; }
  const T& front() const { return (*this)[begin_]; }
  const T& back() const { return (*this)[end_ - 1]; }

  // Appends an element, which has whatever value its slot held last.
  T& Extend() {
    if (size() == capacity()) {
      Grow();
    }
    Prefetch(end_ + 2);
    return (*this)[end_++];
  }

  void PushBack(T value) { Extend() = std::move(value); }

  // The new element gets the index before begin_index().
  void PushFront(T value) {
    if (size() == capacity()) {
      Grow();
    }
    (*this)[--begin_] = std::move(value);
  }

  // Grows at either end until it has `index`. New elements are `blank`.
  void Reach(int64_t index, const T& blank) {
    if (empty()) {
      SkipTo(index);
    }
    while (begin_ > index) {
      PushFront(blank);
    }
    while (end_ <= index) {
      PushBack(blank);
    }
  }

  void PopFront() {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      front() = T();
    }
    Prefetch(++begin_ + 4);
  }

  // Returns the index of the first element that is not `is_before`, or else
  // end_index(). No element for which that is true may follow one for which it
  // is false.
  template <typename Predicate>
  int64_t PartitionPoint(Predicate is_before) const {
    int64_t low = begin_;
    for (int64_t high = end_; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      if (is_before((*this)[middle])) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  // Starts to fetch a slot. The ring must have had an element at some time. The
  // CPU's own prefetcher cannot follow hundreds of rings at once.
  void Prefetch(int64_t index) const {
    const auto* bytes = reinterpret_cast<const char*>(&(*this)[index]);
    __builtin_prefetch(bytes);
    if constexpr (sizeof(T) > kCacheLine) {
      __builtin_prefetch(bytes + kCacheLine);
    }
  }

  // Makes `index` that of the next element of an empty ring.
  void SkipTo(int64_t index) { begin_ = end_ = index; }

  // Frees the memory of an empty ring.
  void Release() {
    slots_ = std::vector<T>();
    mask_ = -1;
  }

 private:
  static constexpr size_t kCacheLine = 64;

  void Grow() {
    std::vector<T> grown(std::max<int64_t>(4, 2 * capacity()));
    const int64_t mask = static_cast<int64_t>(grown.size()) - 1;
    for (int64_t index = begin_; index < end_; ++index) {
      grown[index & mask] = std::move((*this)[index]);
    }
    slots_ = std::move(grown);
    mask_ = mask;
  }

  std::vector<T> slots_;
  int64_t mask_ = -1;
  int64_t begin_ = 0;
  int64_t end_ = 0;
};

// A Ring that also finds its elements by their `seq`, which may repeat. T has a
// `uint32_t link` for this class's use.
//
// It is a hash table in which `link` is the distance back to the previous
// element of the same bucket. A chain ends where it leaves the ring, so nothing
// needs to be unlinked. Consecutive seqs touch consecutive memory.
template <typename T>
class SeqRing : public Ring<T> {
 public:
  // Appends an element, and sets only its `seq` and `link`.
  T& Extend(uint64_t seq) {
    T& element = Ring<T>::Extend();
    element.seq = seq;
    if (static_cast<int64_t>(newest_.size()) == this->capacity()) {
      Link(this->end_index() - 1);
      __builtin_prefetch(&newest_[Bucket(seq + 8)], 1);
    } else {
      newest_.assign(this->capacity(), this->begin_index() - 1);
      for (int64_t i = this->begin_index(); i < this->end_index(); ++i) {
        Link(i);
      }
    }
    return element;
  }

  void Release() {
    Ring<T>::Release();
    newest_ = std::vector<uint32_t>();
  }

  // Calls `visit(index)` for the elements with `seq`, newest first, while it
  // returns true. Returns false if there were too many to go through.
  template <typename Visit>
  bool ForEach(uint64_t seq, Visit visit) const {
    int64_t index = this->empty() ? kNoIndex : NewestIn(Bucket(seq));
    for (int steps = 0; index >= this->begin_index(); ++steps) {
      if (steps == kMaxSteps) {
        return false;
      }
      const T& element = (*this)[index];
      if (element.seq == seq && !visit(index)) {
        break;
      }
      index -= element.link;
    }
    return true;
  }

 private:
  static constexpr int kMaxSteps = 64;

  // The high bits count too, in case a program's seq rises in large strides.
  size_t Bucket(uint64_t seq) const {
    return (seq + (seq >> 20) + (seq >> 40)) & (this->capacity() - 1);
  }

  int64_t NewestIn(size_t bucket) const {
    const int64_t last = this->end_index() - 1;
    return last - static_cast<uint32_t>(last - newest_[bucket]);
  }

  void Link(int64_t index) {
    T& element = (*this)[index];
    uint32_t& newest = newest_[Bucket(element.seq)];
    // A link of 0 would make the chain a loop.
    element.link = std::max(static_cast<uint32_t>(index - newest), 1U);
    newest = static_cast<uint32_t>(index);
  }

  // For each bucket, the low bits of its newest element's index. After 2^32
  // more elements they may lead to another bucket's chain, where no seq will
  // match.
  std::vector<uint32_t> newest_;
};

}  // namespace apollo::cyber::perf

#endif  // CYBER_TOOLS_CYBER_PERF_BASE_RING_H_
