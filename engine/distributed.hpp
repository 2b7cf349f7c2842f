#pragma once

#include "engine/image_plan.hpp"

// The engine's seam for mpi/: what it takes to spread an image's grid, or a node's GPUs, over
// ranks. The engine itself runs in one process.

namespace skymodel {

/// The options for the model's components, or for one of its images: a share of the accuracy and
/// of the memory.
Options share_of(Options options, const SkyModel& model);

/// The parts of a block that are in the image's band, or else outside it. Each has channels of one
/// width, so that one degridder serves it.
std::vector<VisibilityBlock> stretches_of(const VisibilityBlock& block, const ImageSky& sky,
                                          bool in_band = true);

/// A process's place among those of its job that are on one machine.
struct LocalRank {
  int index = 0;
  int count = 1;
};

/// From now on this process keeps to its part of the GPUs that a device stands for. Call it before
/// any planning.
void set_local_rank(LocalRank local_rank);

}  // namespace skymodel
