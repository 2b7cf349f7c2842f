#pragma once

#include "cuda/executor.hpp"
#include "tests/compute/engines.hpp"

namespace skymodel::test {

/// Makes even a small block use each stream several times.
inline constexpr cuda::StreamOptions small_chunks = {.chunk_bytes = 64 << 10};

/// By the planner's plan. The streams' buffers are large enough for the delay method's longest
/// grids.
std::unique_ptr<Engine> on_gpus(const Problem& problem, Method method, double accuracy,
                                const std::vector<int>& gpus = {0},
                                const cuda::StreamOptions& options = {.chunk_bytes = 256 << 10});

/// From tables of the problem's Jones terms.
Variant from_tables_on(const std::vector<int>& gpus, Method method,
                       const cuda::StreamOptions& options = {});

/// Flat, unpolarised points, seen in even channels at up to some hundreds of turns.
Problem scattered_points(std::size_t rows, std::size_t channels, std::size_t components);

/// A dense block of a problem's shape.
VisibilityBlock block_of(const Problem& problem, std::complex<double>* data);

/// Infinite if either holds a NaN.
double largest_difference(const Visibilities& got, const Visibilities& want);

}  // namespace skymodel::test
