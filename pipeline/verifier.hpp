#pragma once

#include <map>
#include <optional>

#include "pipeline/plans.hpp"

namespace skymodel::io {

/// Compares a sample of predicted rows with the reference, by the accuracy contract.
class Verifier {
 public:
  /// Checks `rows` in each band.
  Verifier(Plans& plans, const Selection& selection, std::size_t rows, double accuracy);

  /// Takes all that was predicted for one scene in one block, and checks the rows that are due.
  void inspect(const Scene& scene, const VisibilityBlock& predicted);

  /// The relative error, if any row was compared. Throws if it, or any channel's, is beyond what
  /// the contract allows.
  std::optional<double> conclude() const;

 private:
  /// Sums of squares.
  struct Powers {
    double relative_error() const;

    double error = 0;
    double visibility = 0;
    double flux = 0;
  };

  struct Schedule {
    std::size_t seen = 0;
    std::size_t taken = 0;
  };

  std::size_t due(std::size_t sample, std::size_t rows) const;
  void compare(const Scene& scene, const VisibilityBlock& predicted, std::size_t row);

  Plans& plans_;
  const Selection& selection_;
  std::size_t samples_;
  double accuracy_;
  /// Of the stored type and of the phase in double, which the contract does not count.
  double rounding_ = 0;
  std::optional<cpu::Reference> reference_;
  Scene::Key reference_key_;
  std::vector<double> frequencies_;  ///< The reference's.
  /// By band and first channel, since a file may be read in strips.
  std::map<std::pair<std::size_t, std::size_t>, Schedule> schedules_;
  std::vector<std::vector<Powers>> powers_;  ///< [band][selected channel]
};

}  // namespace skymodel::io
