#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/store.hpp"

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

__global__ void __launch_bounds__(store_threads) store_samples(const StoreJob job) {
  const Piece& piece = job.piece;
  const int product = global_thread() % job.products;
  const int cell = global_thread() / job.products;
  const int row = cell / piece.channels;
  if (row >= piece.rows) return;
  const Baseline baseline = piece.baselines[row];
  if (!baseline.usable()) return;

  Complex<double> model = {};
  const Mix& mix = job.mixes[product];
  for (int index = 0; index < mix.count; ++index) {
    const Mix::Term& term = mix.terms[index];
    Complex<double> sum = piece.sum(row, cell % piece.channels, term.plane);
    // Autocorrelations must stay exactly real, and undoing the dither leaves a trace.
    if (baseline.zero()) sum.imag = 0;
    model.real += term.real * sum.real - term.imag * sum.imag;
    model.imag += term.real * sum.imag + term.imag * sum.real;
  }
  std::byte* const sample = job.samples.at(row, cell % piece.channels, product);
  if (job.samples.in_double) {
    put<double>(sample, model, job.operation);
  } else {
    put<float>(sample, model, job.operation);
  }
}

}  // namespace

void enqueue_store(const StoreJob& job, const Stream& stream) {
  const int samples = job.piece.rows * job.piece.channels * job.products;
  launch("the launch of store_samples", store_samples,
         {blocks_for(samples, store_threads), store_threads}, job, stream);
}

}  // namespace skymodel::cuda
