#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/engine.hpp"
#include "core/image_sky.hpp"
#include "core/imaging.hpp"
#include "core/layout.hpp"

// All that the other folders know of CUDA. A build without nvcc gets these from absent.cpp.

namespace skymodel::cuda {

struct Survey {
  int cards = 0;
  std::string obstacle = {};  ///< Why there are none.
  bool broken = false;        ///< The machine is meant to have a GPU, so the user should be told.
};

/// Starts no card.
Survey survey();

/// "NVIDIA H100 80GB HBM3, sm_90, 79.2 GiB"
std::string describe(int card);

/// Why cuFFT, which the delay and grid methods need, cannot be loaded. Empty if it can. Starts no
/// card.
std::string fft_obstacle();

/// A layout on some cards, in ascending order, each of which has just given a known answer by every
/// method in it. Throws a device Error otherwise.
std::unique_ptr<Engine> checked_engine(const Sources& sources, const Layout& layout,
                                       double accuracy, const std::vector<int>& cards);

/// The same for an image, whose lattice is held whole.
std::unique_ptr<Engine> checked_engine(const ImageSky& sky, const GridChoice& choice,
                                       const std::vector<int>& cards);

/// Throws a device Error unless the card's adjoint gives a known answer.
void require_known_image(int card);

/// `threads` weigh the samples on the host.
void add_adjoint(const AdjointJob& job, const RowFeed& feed, int card, int threads,
                 Progress& progress);

/// Gives `work` a new cudaStream_t, and waits for what it queues there.
void in_new_stream(int card, const std::function<void(void* stream)>& work);

}  // namespace skymodel::cuda
