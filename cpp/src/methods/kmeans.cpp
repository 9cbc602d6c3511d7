// Y. C. Hu and M. G. Lee, "K-means based color palette design scheme with the use of stable flags",
// Journal of Electronic Imaging 16(3), 2007: Lloyd's iteration on every pixel.
//
// The tolerance was chosen on the eight images of Park, Kim and Cha.
#include <array>
#include <numeric>
#include <utility>

#include "base/util.hpp"
#include "methods/shared/memberships.hpp"
#include "methods/shared/network.hpp"
#include "methods/shared/starts.hpp"
#include "methods/shared/training.hpp"

namespace fewhue {
namespace {

class Lloyd {
 public:
  Lloyd(const Problem& problem, Training& training)
      : space_(problem.space),
        training_(training),
        pixels_(space_.pixels(problem.sample)),
        centres_(random_pixels(problem, pixels_)),
        members_(count_of(pixels_), count_of(centres_)),
        distances_(pixels_.size()) {}

  const std::vector<Vec4>& centres() const { return centres_; }

  void iterate() {
    std::vector<int> all(centres_.size()), moved;
    std::iota(all.begin(), all.end(), 0);
    for (const int i : all) {
      if (!stable_[i]) moved.push_back(i);
    }
    // A pixel whose centre is stable can only be lost to one that moved.
    if (moved.size() < all.size()) search(true, moved);
    search(false, all);
    for (const int i : all) {
      const Vec4 mean = members_.mean(i, centres_[i]);
      stable_[i] = mean == centres_[i];
      centres_[i] = mean;
    }
  }

 private:
  bool has_stable_centre(int pixel) const {
    const int cluster = members_.cluster_of(pixel);
    return cluster != Memberships::kNone && stable_[cluster];
  }

  // Offers `rivals` to the pixels whose centres are stable, or to the others.
  void search(bool stable, const std::vector<int>& rivals) {
    Network centres(space_, {});
    for (const int rival : rivals) centres.append(centres_[rival]);
    Neurons batch{};
    std::array<std::int32_t, kMaxNeurons> places{}, nearest{};
    std::array<float, kMaxNeurons> distances{};

    for (int next = 0; next < count_of(pixels_);) {
      training_.checkpoint();
      int count = 0;
      for (; next < count_of(pixels_) && count < kMaxNeurons; ++next) {
        places[count] = next;
        count += has_stable_centre(next) == stable ? 1 : 0;
      }
      batch.count = count;
      for (int i = 0; i < count; ++i) {
        for (int c = 0; c < 4; ++c) batch.weight[c][i] = pixels_[places[i]][c];
      }
      kernels().learner.assign(batch, centres.neurons(), nearest.data(), distances.data());
      for (int i = 0; i < count; ++i) {
        const int pixel = places[i], rival = rivals[nearest[i]];
        if (stable && std::pair(distances_[pixel], members_.cluster_of(pixel)) <
                          std::pair(distances[i], rival)) {
          continue;
        }
        distances_[pixel] = distances[i];
        members_.move(pixel, rival, pixels_[pixel]);
      }
    }
  }

  const WorkingSpace& space_;
  Training& training_;
  const std::vector<Pixel> pixels_;
  std::vector<Vec4> centres_;
  std::array<bool, kMaxColors> stable_{};
  Memberships members_;
  std::vector<float> distances_;  // squared, from each pixel to its centre
};

// An iteration that moves no centre is the last, so there is always a rival.
Proposal design(const Problem& problem) {
  Training training(problem);
  Lloyd lloyd(problem, training);
  while (training.goes_on(lloyd.centres())) lloyd.iterate();
  return training.result();
}

}  // namespace

Method kmeans_method() {
  return {{"kmeans", "Lloyd's k-means from random pixels, skipping centres that did not move",
           "Hu and Lee, 2007", true, with_stopping({}, 0.1, 100)},
          design};
}

}  // namespace fewhue
