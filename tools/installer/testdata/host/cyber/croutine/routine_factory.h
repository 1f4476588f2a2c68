#pragma once

// Each function returns the body of a task that calls `f` with each message of
// its first queue, and the latest of the others.

#include <deque>
#include <memory>

#include "cyber/croutine/croutine.h"

namespace apollo {
namespace cyber {
namespace croutine {

template <typename M>
using Queue = std::deque<std::shared_ptr<M>>;

template <typename F, typename M>
auto CreateRoutineFactory(F f, Queue<M>* first) {
  return [=] {
    for (; !first->empty(); first->pop_front()) {
      auto m0 = first->front();
      f(m0);
    }
  };
}

template <typename F, typename M>
auto CreateRoutineFactory(F f, Queue<M>* first, Queue<M>* second) {
  return [=] {
    for (; !first->empty(); first->pop_front()) {
      auto m0 = first->front();
      auto m1 = second->back();
      f(m0, m1);
    }
  };
}

template <typename F, typename M>
auto CreateRoutineFactory(F f, Queue<M>* first, Queue<M>* second,
                          Queue<M>* third) {
  return [=] {
    for (; !first->empty(); first->pop_front()) {
      auto m0 = first->front();
      auto m1 = second->back();
      auto m2 = third->back();
      f(m0, m1, m2);
    }
  };
}

template <typename F, typename M>
auto CreateRoutineFactory(F f, Queue<M>* first, Queue<M>* second,
                          Queue<M>* third, Queue<M>* fourth) {
  return [=] {
    for (; !first->empty(); first->pop_front()) {
      auto m0 = first->front();
      auto m1 = second->back();
      auto m2 = third->back();
      auto m3 = fourth->back();
      f(m0, m1, m2, m3);
    }
  };
}

}  // namespace croutine
}  // namespace cyber
}  // namespace apollo
