#pragma once

#include "cpu/layered_kernels.hpp"

namespace skymodel::cpu {

/// Puts an expansion's members in the order of clusters that are compact on the sky, so that each
/// covers few of a row's delay cells. Each cluster starts on a stage.
std::vector<Cluster> arrange_in_clusters(const Sources& sources, Expansion& expansion);

}  // namespace skymodel::cpu
