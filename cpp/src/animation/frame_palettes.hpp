// The palettes of a GIF's frames, each going on from the last.
#pragma once

#include <fewhue/fewhue.hpp>

#include "animation/screen.hpp"
#include "palette/design.hpp"

namespace fewhue {

class FramePalettes {
 public:
  explicit FramePalettes(const Options& options);

  Space space() const { return request_.space; }
  // Whether a frame may show 256 colours of its own, and so do without the clear entry.
  bool allows_full() const { return full_; }
  // Whether entries may be moved to where the search wants them.
  bool may_move() const { return request_.method.policy.polish && !request_.grid.is_coarse(); }
  // About the squared error that 256 colours would leave in the last searched frame.
  double finest_error() const { return finest_error_; }
  // The same for as many as it could have had.
  double least_error() const { return least_error_; }
  int most_entries() const { return request_.colors; }
  int most_colors() const { return full_ ? kMaxColors : visible_; }

  // A palette for the screen's stale pixels, with a clear entry for those left alone. `restored`
  // are colours that wiped pixels need back.
  DesignedPalette next(const Screen& screen, const Colors& restored, const Trade& trade, Job& job);

 private:
  DesignedPalette fitted(const Survey& survey, int most, const Trade& trade, Job& job);
  void keep_up_to(int most, const Colors& colors);

  Request request_;
  const Palette own_keep_;
  const int visible_;  // entries besides the clear one
  const bool full_;
  double finest_error_ = 0, least_error_ = 0;
  int wanted_ = kMaxColors;  // the entries that would have suited the last searched frame
};

}  // namespace fewhue
