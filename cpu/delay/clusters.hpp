#pragma once

#include "cpu/layered_kernels.hpp"

namespace skymodel::cpu {

/// Sorts an expansion's members into clusters that are compact on the sky, so that each
/// covers few of a row's delay cells. Each cluster starts on a stage.
ClusterOrder sort_into_clusters(const Sources& sources, const Expansion& expansion);

}  // namespace skymodel::cpu
