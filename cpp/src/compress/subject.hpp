// Two looks at a picture that tell compress what kind it is.
#pragma once

#include "image/image.hpp"
#include "survey/survey.hpp"

namespace fewhue {

// Whether it is a solid picture, such as a photo, on a much larger plain page. A screenshot is not:
// its text and its boxes are mixed with the background.
bool is_picture_on_page(const Image& image, const Survey& survey);

// Whether most pixels follow from their neighbours, as in a gradient or a drawing, so that a file
// without a palette could be the smaller. A colour photo's never is.
bool is_predictable(const Image& image);

}  // namespace fewhue
