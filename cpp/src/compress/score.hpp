// The first half of the check of a result: its score, at any size of picture.
#pragma once

#include "base/job.hpp"
#include "image/image.hpp"
#include "survey/kind.hpp"

namespace fewhue {

// What must meet a goal: the picture, or its subject without the plain background that raises a
// score. The default look is judged by both.
enum class Judge { whole, subject, both };
inline Judge judge_for(Kind kind) {
  return kind == Kind::photo_on_page ? Judge::subject : Judge::whole;
}

struct Score {
  double whole;  // what a result reports
  double judged;
};

// SSIMULACRA2 weighs the wrong scales in a small picture, and sees nothing under 8 pixels a side.
// So such a picture is scored as it looks when it is mirrored out to 64. A quality that the user
// names must also hold by the metric's own figure, where there is one.
Score score_of(const Image& original, const Image& shown, Judge judge, Job& job);

}  // namespace fewhue
