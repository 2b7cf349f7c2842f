#pragma once

#include <memory>
#include <vector>

#include "core/methods/air.hpp"

namespace skymodel::cpu {

/// `values` has the shape's size.
std::unique_ptr<air::Slab> make_air(const air::Shape& shape, std::vector<float> values,
                                    int threads);

/// Serial, in double and in SI units, with no arithmetic in common. The shape must be whole.
std::unique_ptr<air::Slab> make_reference_air(const air::Shape& shape, std::vector<float> values);

}  // namespace skymodel::cpu
