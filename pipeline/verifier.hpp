#pragma once

#include <map>
#include <optional>

#include "cpu/reference.hpp"
#include "pipeline/selection.hpp"

namespace skymodel::io {

/// Compares a sample of predicted rows with the reference, by the accuracy contract.
class Verifier {
 public:
  Verifier(const SkyModel& model, const Selection& selection, std::size_t rows, double accuracy);

  /// Takes all that was predicted for one field in one block, and checks the rows that are due.
  void inspect(std::size_t field, std::size_t band, const VisibilityBlock& predicted);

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

  std::size_t due(std::size_t sample) const;
  void compare(std::size_t band, const VisibilityBlock& predicted, std::size_t row);

  const SkyModel& model_;
  const Selection& selection_;
  std::size_t samples_;
  double accuracy_;
  /// Of the stored type and of the phase in double, which the contract does not count.
  double rounding_ = 0;
  std::optional<cpu::Reference> reference_;
  std::pair<std::size_t, std::size_t> reference_key_;
  /// By band and first channel, since a file may be read in strips.
  std::map<std::pair<std::size_t, std::size_t>, Schedule> schedules_;
  std::vector<std::vector<Powers>> powers_;  ///< [band][channel]
};

}  // namespace skymodel::io
