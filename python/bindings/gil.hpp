// Working without the GIL, and letting Ctrl-C through meanwhile.
#pragma once

#include <pybind11/pybind11.h>
#include <fewhue/fewhue.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>

namespace fewhue::bindings {

namespace py = pybind11;

// Once Python is exiting, it ends a daemon thread that asks for the GIL by unwinding its stack,
// which aborts in C++ frames. The thread sleeps instead until the process is gone.
inline void take_gil(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

// Releases the GIL for its lifetime.
class NoGil {
 public:
  NoGil() : outer_(std::exchange(innermost_, this)) {}
  NoGil(const NoGil&) = delete;
  NoGil& operator=(const NoGil&) = delete;
  ~NoGil() {
    innermost_ = outer_;
    take_gil(state_);
  }

  // Runs Python's signal handlers, and throws what they raise.
  static void check_signals() {
    if (innermost_ == nullptr) return;
    take_gil(innermost_->state_);
    std::optional<py::error_already_set> raised;
    if (PyErr_CheckSignals() != 0) raised.emplace();
    PyEval_SaveThread();
    if (raised) throw std::move(*raised);
  }

 private:
  static inline thread_local NoGil* innermost_ = nullptr;  // a signal handler may call us again
  NoGil* const outer_;
  PyThreadState* const state_ = PyEval_SaveThread();
};

// Lets Ctrl-C through. Taking the GIL at every checkpoint would stall behind other threads.
inline auto signal_checker() {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now()](double) mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50)) return true;
    NoGil::check_signals();
    last = Clock::now();
    return true;
  };
}

inline Options interruptible_options() {
  Options options;
  options.progress = signal_checker();
  return options;
}

template <class Work>
auto without_gil(Work work) {
  const NoGil released;
  return work();
}

// An object of the core that serves one call at a time, and refuses a second. Waiting would hang a
// signal handler that calls the object which it interrupted.
template <class T>
class Exclusive {
 public:
  template <class Settings>
  explicit Exclusive(const Settings& settings) : object_(settings) {}

  // Calls a member function without the GIL.
  template <class Member, class... Arguments>
  auto call(Member member, const Arguments&... arguments) {
    const Claim claim(users_, kAlone);
    return without_gil([&] { return (object_.*member)(arguments...); });
  }

  // Hands the object to `work`, which holds the GIL. Any number of calls may read at once.
  template <class Work>
  auto read(Work work) {
    const Claim claim(users_, 1);
    return work(std::as_const(object_));
  }

 private:
  static constexpr std::int64_t kAlone = std::int64_t{1} << 32;  // the weight of a call that writes

  struct Claim {
    Claim(std::atomic<std::int64_t>& all, std::int64_t own) : users(all), weight(own) {
      if (users.fetch_add(weight) < (weight == kAlone ? 1 : kAlone)) return;
      users -= weight;
      throw std::runtime_error("this object is in use by another call");
    }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim() { users -= weight; }

    std::atomic<std::int64_t>& users;
    std::int64_t weight;
  };

  T object_;
  std::atomic<std::int64_t> users_{0};
};

}  // namespace fewhue::bindings
