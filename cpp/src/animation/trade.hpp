// How an animation trades error for bytes.
#pragma once

#include <fewhue/fewhue.hpp>

#include <optional>

namespace fewhue {

struct Trade {
  // What the options ask for, or else the level that a quality or a budget needs.
  Trade(const AnimationOptions& options, Space space, std::optional<double> needed_level,
        bool owns_palette);

  // For a frame in which 256 colours would leave this squared error.
  double lambda(double finest_error) const;

  // Whether entries are chosen for their bytes too. If not, a pixel that is repainted gets the
  // entry that the dither gives it.
  bool searches;
  double level;
  bool follows_error;
  // A change within this squared error is not looked at.
  double slack;
  bool keeps_exact;  // whether a frame that can be shown exactly is
};

}  // namespace fewhue
