#pragma once

#include <map>
#include <optional>

#include "pipeline/plans.hpp"

namespace skymodel::io {

/// Compares a sample of predicted rows with the reference, by the accuracy contract.
class Verifier {
 public:
  /// Checks `verify_rows` in each setup. For a model of many `points`, it checks a share of those
  /// rows' channels, which may leave none of some rows.
  Verifier(Plans& plans, const Selection& selection, const FileOptions& options, double points);

  /// Takes all that was predicted for one key in one block, and samples the rows that are due.
  void inspect(const PlanKey& key, const VisibilityBlock& predicted);

  /// Compares the last samples, and gives the root what all the ranks have found.
  void pool(Communicator& comm);

  /// After that: the error, or nothing if no row could be checked. Throws ErrorKind::accuracy if it
  /// is more than the contract allows.
  std::optional<double> conclude() const;

  /// How many pairs of a row and a channel were taken.
  std::size_t samples() const { return samples_; }

 private:
  /// Sums of squares.
  struct Powers {
    void operator+=(const Powers& more);
    double relative_error() const;

    double error = 0;
    double visibility = 0;
    double flux = 0;
  };

  struct Schedule {
    std::size_t seen = 0;
    std::size_t taken = 0;
  };

  struct Sample {
    Baseline baseline;
    std::size_t channel = 0;
    std::vector<std::complex<double>> values = {};  ///< As predicted, for each correlation.
  };

  std::size_t due(std::size_t sample, std::size_t rows) const;
  bool draw_channel();
  void take_row(const PlanKey& key, const VisibilityBlock& predicted, std::size_t row);
  void turn_to(const PlanKey& key);
  Powers compare(const Sample& sample) const;
  void compare_waiting();

  Plans& plans_;
  const Selection& selection_;
  std::size_t rows_;
  double accuracy_;
  int threads_;
  double channel_share_;
  double lot_ = 0;
  std::size_t samples_ = 0;
  /// Of the stored type and of the phase in double, which the contract does not count.
  double rounding_ = 0;

  // These are all of one key. Samples wait so that the threads can share them.
  PlanKey key_;
  std::optional<cpu::Reference> reference_;
  std::vector<double> frequencies_;
  std::vector<Sample> waiting_;

  /// By setup and first channel, since a file may be read in strips.
  std::map<std::pair<std::size_t, std::size_t>, Schedule> schedules_;
  std::vector<std::vector<Powers>> powers_;  ///< [setup][selected channel]
};

}  // namespace skymodel::io
