#include "pipeline/verifier.hpp"

#include <algorithm>

#include "engine/options.hpp"

namespace skymodel::io {
namespace {

/// The reference takes about a twentieth of a second for these.
constexpr double terms_for_a_row = 1 << 20;

}  // namespace

Verifier::Verifier(Plans& plans, const Selection& selection, const FileOptions& options,
                   double points)
    : threads_(thread_count(options.compute)),
      sampler_(plans, selection, options.verify_rows,
               static_cast<double>(options.verify_rows) * terms_for_a_row / std::max(points, 1.0),
               [this](const SampleBatch& batch) { compare(batch); }) {
  for (const SetupSelection& setup : selection.setups) found_.powers.emplace_back(setup.channels);
}

void Verifier::compare(const SampleBatch& batch) {
  // Kept apart and added in order, so that the figure doesn't depend on the thread count.
  std::vector<Verification::Powers> powers(batch.samples.size());
#pragma omp parallel for schedule(dynamic) num_threads(threads_)
  for (std::size_t index = 0; index < powers.size(); ++index)
    powers[index] = batch.compare(batch.samples[index]);
  for (std::size_t index = 0; index < powers.size(); ++index)
    found_.powers[batch.setup][batch.samples[index].channel] += powers[index];
  found_.samples += powers.size();
  found_.rounding = std::max(found_.rounding, batch.rounding);
}

Verification Verifier::finish() {
  sampler_.flush();
  return found_;
}

}  // namespace skymodel::io
