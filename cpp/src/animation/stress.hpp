#pragma once

#include "animation/screen.hpp"
#include "formats/bytes.hpp"

namespace fewhue {

// SearchPlan::stress for `rect`. An error counts for as long as it stays on screen, so it weighs
// more where the next frame, if there is one, differs little from the screen's.
Bytes stress_of(const Screen& screen, const Rect& rect, const Rgba* next, double lambda);

}  // namespace fewhue
