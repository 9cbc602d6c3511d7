#pragma once

#include "base/color.hpp"
#include "image/space.hpp"
#include "survey/census.hpp"

namespace fewhue {

// Up to `most` colours that cover few pixels and that `palette` renders visibly wrong, worst first.
Colors find_accents(const Census& census, const Colors& palette, const WorkingSpace& space,
                    int most);

}  // namespace fewhue
