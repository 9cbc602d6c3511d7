#include "methods/shared/importance.hpp"

#include <fewhue/fewhue.hpp>

#include <new>

#include "palette/request.hpp"
#include "survey/survey.hpp"

namespace fewhue {

std::vector<float> importance(const ImageView& view, const Options& given) {
  Options options;
  options.method = "importance-som";
  options.method_options = given.method_options;
  options.space = given.space;
  options.seed = given.seed;
  const Request request(options);
  Job job(given);
  job.begin_stage(0.1);
  const Image image(view, job);
  std::vector<float> values;
  if (static_cast<std::uint64_t>(image.size()) > values.max_size()) throw std::bad_alloc();
  values.resize(static_cast<std::size_t>(image.size()));

  job.begin_stage(0.4);
  Survey survey(request.sampling(), request.seed);
  survey.add(image, job);
  const WorkingSpace space(request.space, survey.alpha.translucent);
  const Importance table(survey.sample(), space, request.settings, job);

  job.begin_stage(1);
  Colors run;
  RangeQueue(image.size(), job).drain(kRun, [&](std::int64_t start, int count) {
    run.resize(count);
    image.read(start, count, run.data());
    const std::vector<Pixel> pixels = space.pixels(run);
    for (int i = 0; i < count; ++i) values[start + i] = run[i] == kClear ? 0 : table.of(pixels[i]);
  });
  job.finish();
  return values;
}

}  // namespace fewhue
