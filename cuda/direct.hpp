#pragma once

#include <memory>
#include <vector>

#include "core/engine.hpp"
#include "core/sources.hpp"
#include "cuda/piece.hpp"
#include "cuda/workspace.hpp"

namespace skymodel::cuda {

/// The tightest accuracy that sums of __sincosf keep. docs/gpu.md derives it.
inline constexpr double tightest_in_float = 8e-6;

inline bool direct_in_float(const Sources& sources, double accuracy) {
  return accuracy >= tightest_in_float && sources.float_suffices(accuracy);
}

std::unique_ptr<Summation> plan_direct(const Sources& sources, double accuracy, int card);

/// The direct method on some cards, in ascending order.
std::unique_ptr<Engine> make_direct(const Sources& sources, double accuracy,
                                    const std::vector<int>& cards,
                                    const StreamOptions& options = {});

}  // namespace skymodel::cuda
