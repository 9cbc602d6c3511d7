// What kind of picture a survey has seen, and which of its colours must stay exact.
#pragma once

#include "image/image.hpp"
#include "survey/survey.hpp"

namespace fewhue {

enum class Kind {
  photo,          // opaque, and without a plain background
  photo_on_page,  // solid, on a much larger plain page; a screenshot's text is mixed with its page
  drawing,
  soft_alpha,
};

// The survey is of this image alone.
Kind kind_of(const Image& image, const Survey& survey);

inline bool is_photo(Kind kind) { return kind == Kind::photo || kind == Kind::photo_on_page; }

// The clear colour, and those of flat areas and of marks.
Colors protected_colors(const Survey& survey);

}  // namespace fewhue
