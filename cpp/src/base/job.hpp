// The threads, progress and cancellation of one call.
#pragma once

#include <fewhue/fewhue.hpp>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstdint>
#include <functional>
#include <thread>

namespace fewhue {

class Job {
 public:
  explicit Job(const Options& options, double already_done = 0);

  // Later checkpoints fall between the current fraction and `end`.
  void begin_stage(double end);

  // For work of an unknown number of steps: a stage that takes a share of what is left.
  void begin_step() { begin_stage(stage_end_ + (1 - stage_end_) / 4); }

  // Reports how much of the stage is done, and throws Cancelled if the job should stop. Any worker
  // may call it; long loops must, every few milliseconds.
  void checkpoint(double done);
  void checkpoint(std::int64_t done, std::int64_t total) {
    assert(total > 0);
    checkpoint(static_cast<double>(done) / static_cast<double>(total));
  }

  void finish();

  int thread_limit() const;
  int workers_for(std::int64_t pixels) const;

  // Calls work(0) here and work(1..workers-1) on new threads, and rethrows the first exception.
  // A thread may fail to start, so workers must claim their tasks and not be assigned them.
  void run(int workers, const std::function<void(int)>& work);

 private:
  const std::function<bool(double)>& progress_;
  const int threads_;
  const std::thread::id caller_ = std::this_thread::get_id();
  double reported_, stage_start_, stage_end_ = 1;
  std::atomic<bool> stopping_{false};
};

// Hands out consecutive ranges of pixels to the workers of a job.
class RangeQueue {
 public:
  RangeQueue(std::int64_t total, Job& job) : total_(total), job_(job) {}

  // Calls visit(start, count), with count <= step, a power of two, until no pixels are left.
  template <class Visit>
  void drain(int step, Visit visit) {
    assert(step > 0 && kLeastRange % step == 0);
    for (std::int64_t start = 0, end = claim(start); start < end; end = claim(start)) {
      for (; start < end; start += step) {
        if (start % kCheckedRange == 0) job_.checkpoint(start, total_);
        visit(start, static_cast<int>(std::min<std::int64_t>(end - start, step)));
      }
    }
  }

 private:
  static constexpr std::int64_t kLeastRange = 1 << 14, kCheckedRange = 1 << 17,
                                kMostRange = 1 << 22;

  // Ranges start large, so that two workers seldom wait on the same new page of the output, and
  // shrink so that all finish together.
  std::int64_t claim(std::int64_t& start) {
    const std::int64_t left = total_ - next_.load();
    const std::int64_t size =
        std::clamp(left / 8 / kLeastRange * kLeastRange, kLeastRange, kMostRange);
    start = next_.fetch_add(size);
    return std::min(start + size, total_);
  }

  const std::int64_t total_;
  Job& job_;
  std::atomic<std::int64_t> next_{0};
};

}  // namespace fewhue
