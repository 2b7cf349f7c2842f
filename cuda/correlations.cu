#include "cuda/correlations.hpp"
#include "cuda/runtime/launch.cuh"

namespace skymodel::cuda {
namespace {

constexpr int store_threads = 256;

/// Rounds once. The parts go separately, since a caller's samples need only be aligned for one.
template <typename Real>
__device__ void put(std::byte* address, Complex<double> model, Operation operation) {
  auto* const sample = reinterpret_cast<Real*>(address);
  if (operation == Operation::subtract) model = {-model.real, -model.imag};
  if (operation != Operation::predict) model = {model.real + sample[0], model.imag + sample[1]};
  sample[0] = static_cast<Real>(model.real);
  sample[1] = static_cast<Real>(model.imag);
}

__global__ void __launch_bounds__(store_threads, 1) store_samples(const StoreJob job) {
  const Chunk& chunk = job.chunk;
  const int correlation = global_thread() % job.correlations;
  const int cell = global_thread() / job.correlations;
  const int row = cell / chunk.channels;
  if (row >= chunk.rows) return;
  const Baseline baseline = chunk.baselines[row];
  if (!baseline.usable() || !job.stage.knows_antennas_of(baseline)) return;

  const bool alike = !job.antennas_differ || baseline.antenna1 == baseline.antenna2;
  Complex<double> model = {};
  const Mix::Weights weights = job.stage.weights(correlation, baseline);
#pragma unroll
  for (int plane = 0; plane < max_planes; ++plane) {
    const Complex<double> term = weights[plane];
    if (plane >= chunk.planes || (term.real == 0 && term.imag == 0)) continue;
    Complex<double> sum = chunk.sum(row, cell % chunk.channels, plane);
    // Autocorrelations must stay exactly real, and undoing the dither leaves a trace.
    if (baseline.zero() && alike) sum.imag = 0;
    model.real += term.real * sum.real - term.imag * sum.imag;
    model.imag += term.real * sum.imag + term.imag * sum.real;
  }
  std::byte* const sample = job.samples.at(row, cell % chunk.channels, correlation);
  if (job.samples.in_double) {
    put<double>(sample, model, job.operation);
  } else {
    put<float>(sample, model, job.operation);
  }
}

}  // namespace

void enqueue_store(const StoreJob& job, const Stream& stream) {
  const int samples = job.chunk.rows * job.chunk.channels * job.correlations;
  launch("the launch of store_samples", store_samples,
         {blocks_for(samples, store_threads), store_threads}, job, stream);
}

}  // namespace skymodel::cuda
