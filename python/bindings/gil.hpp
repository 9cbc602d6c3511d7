// Working without the GIL, and letting Ctrl-C through meanwhile.
#pragma once

#include <pybind11/pybind11.h>
#include <fewhue/fewhue.hpp>

#include <chrono>
#include <optional>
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

}  // namespace fewhue::bindings
