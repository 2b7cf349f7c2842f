#pragma once

#include <string_view>
#include <vector>

#include "cpu/direct_kernel.hpp"

namespace skymodel::cpu {

/// An instruction set, and the kernels that were built for it.
struct Isa {
  std::string_view name;
  const DirectKernels* direct;
};

/// Those that this processor can run, fastest first.
const std::vector<Isa>& available_isas();

// clang-format off
namespace avx512 { extern const DirectKernels direct_kernels; }
namespace avx2 { extern const DirectKernels direct_kernels; }
namespace portable { extern const DirectKernels direct_kernels; }
// clang-format on

}  // namespace skymodel::cpu
