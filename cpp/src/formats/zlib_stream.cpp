#include "formats/zlib_stream.hpp"

#include <algorithm>
#include <atomic>

#include "base/util.hpp"
#include "formats/checksums.hpp"
#include "formats/deflate/blocks.hpp"
#include "formats/deflate/parse.hpp"
#include "formats/deflate/split.hpp"

namespace fewhue {
namespace {

// Each segment costs a new block and a chunk, about 100 bytes. Larger ones would leave threads
// idle, and a worker needs up to 7 bytes for each byte of its segment, or 55 at the best effort.
constexpr std::int64_t kLargestSegment = 1 << 19;

Bytes compress_segment(const deflate::Segment& segment, bool final, Effort effort,
                       const deflate::Checkpoint& checkpoint) {
  const bool thorough = effort == Effort::best;
  const std::vector<deflate::Token> tokens = thorough
                                                 ? deflate::parse_thoroughly(segment, checkpoint)
                                                 : deflate::parse_quickly(segment, checkpoint);
  const std::vector<deflate::Block> blocks = deflate::split_into_blocks(tokens, thorough);
  deflate::BlockWriter writer(thorough);
  const deflate::Token* next = tokens.data();
  const std::uint8_t* raw = segment.data + segment.start;
  for (const deflate::Block& block : blocks) {
    writer.write(next, next + block.tokens, block.histogram, raw,
                 final && &block == &blocks.back());
    next += block.tokens;
    raw += block.histogram.bytes;
  }
  return writer.finish();
}

}  // namespace

std::vector<Bytes> zlib_parts(const ByteSource& source, Effort effort, Job& job) {
  const std::int64_t count = std::max<std::int64_t>((source.size - 1) / kLargestSegment + 1, 1);
  const std::int64_t step = (source.size + count - 1) / count;
  const int stride = source.stride <= deflate::kWindow ? static_cast<int>(source.stride) : 0;
  std::vector<Bytes> parts(static_cast<std::size_t>(count));
  std::vector<Adler32> sums(parts.size());
  std::atomic<std::int64_t> unclaimed{0};
  job.run(static_cast<int>(std::min<std::int64_t>(count, job.thread_limit())), [&](int) {
    Bytes data;
    std::vector<std::uint16_t> hints;
    for (std::int64_t i = unclaimed++; i < count; i = unclaimed++) {
      const std::int64_t first = std::min(i * step, source.size);
      const auto start = static_cast<int>(std::min<std::int64_t>(first, deflate::kWindow));
      const int end = start + static_cast<int>(std::min(step, source.size - first));
      data.assign(end + deflate::Segment::kPadding, 0);
      source.read(first - start, end, data.data());
      if (source.copy_distances) {
        hints.resize(end);
        source.copy_distances(first - start, end, hints.data());
      }
      sums[i] = Adler32(&data[start], end - start);
      parts[i] = compress_segment({data.data(), start, end, stride, source.differences,
                                   hints.empty() ? nullptr : hints.data()},
                                  i == count - 1, effort,
                                  [&](double done) { job.checkpoint((i + done) / count); });
    }
  });

  Adler32 sum;
  for (const Adler32& part : sums) sum.append(part);
  parts.front().insert(parts.front().begin(), {0x78, 0xDA});  // Deflate with a window of 32 kB
  append_big_endian(parts.back(), sum.value());
  return parts;
}

Bytes zlib_compress(const Bytes& data, Effort effort, Job& job) {
  const auto read = [&](std::int64_t start, int count, std::uint8_t* out) {
    std::copy_n(data.data() + start, count, out);
  };
  Bytes stream;
  for (const Bytes& part :
       zlib_parts({static_cast<std::int64_t>(data.size()), 0, false, read}, effort, job)) {
    append(stream, part);
  }
  return stream;
}

}  // namespace fewhue
