#include "base/job.hpp"

#include <algorithm>
#include <cassert>
#include <exception>
#include <vector>

namespace fewhue {
namespace {

// A thread takes about as long to start as a plain pass takes over a quarter as many.
constexpr std::int64_t kPixelsPerWorker = 400'000;
// The loops are bound by memory beyond this, and the tables stay within the memory budget.
constexpr int kDefaultThreadLimit = 8;

// In a library loaded at run time, glibc allocates a thread's exception state on first use and ends
// the process if it cannot. So the first use must not be the throwing of std::bad_alloc.
void prepare_to_throw() { [[maybe_unused]] const volatile int count = std::uncaught_exceptions(); }

}  // namespace

const char* Cancelled::what() const noexcept { return "cancelled by the progress callback"; }

Job::Job(const Options& options, double already_done)
    : progress_(options.progress),
      threads_(options.threads),
      reported_(already_done),
      stage_start_(already_done) {
  prepare_to_throw();
}

void Job::begin_stage(double end) {
  stage_start_ = reported_;
  stage_end_ = std::max(end, reported_);
}

void Job::checkpoint(double done) {
  if (stopping_.load(std::memory_order_relaxed)) throw Cancelled();
  if (!progress_ || std::this_thread::get_id() != caller_) return;
  reported_ = std::clamp(stage_start_ + done * (stage_end_ - stage_start_), reported_, stage_end_);
  if (!progress_(reported_)) throw Cancelled();
}

void Job::finish() {
  begin_stage(1);
  stage_start_ = 1;
  checkpoint(1.0);
}

int Job::thread_limit() const {
  if (threads_ > 0) return threads_;
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, kDefaultThreadLimit);
}

int Job::workers_for(std::int64_t pixels) const {
  const std::int64_t useful = pixels / kPixelsPerWorker;
  return useful < 2 ? 1 : static_cast<int>(std::min<std::int64_t>(useful, thread_limit()));
}

void Job::run(int workers, const std::function<void(int)>& work) {
  assert(workers >= 1);
  std::exception_ptr failure;
  std::atomic<bool> failed{false};  // not stopping_, which a run within this one may have set
  const auto guarded = [&](int worker) {
    prepare_to_throw();
    try {
      work(worker);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
      stopping_ = true;
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(workers - 1);
  for (int worker = 1; worker < workers; ++worker) {
    try {
      threads.emplace_back(guarded, worker);
    } catch (const std::exception&) {
      break;  // those that did start share the work
    }
  }
  guarded(0);
  for (std::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace fewhue
