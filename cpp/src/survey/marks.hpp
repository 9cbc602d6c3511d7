// Marks in pure black or white: text, rules, bar codes, the ticks of a nine-patch. People and
// programs rely on their exact value, however few their pixels are.
#pragma once

#include "image/image.hpp"

namespace fewhue {

// Adds black and white to `marks` if the image has marks of them, looking in every `row_step`th
// row. A photo's clipped shadows and highlights are no marks: they fade into what is around them.
void find_marks(const Image& image, int row_step, Colors& marks, Job& job);

}  // namespace fewhue
