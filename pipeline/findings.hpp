#pragma once

#include "pipeline/statistics.hpp"

namespace skymodel::io {

/// What the horizon has hidden.
struct HorizonRecord {
  /// Of the same components, in other rows.
  void add(const HorizonRecord& other);

  std::vector<std::uint8_t> has_set = {};  ///< For each component. Empty if no row has a horizon.
  bool ever_seen = false;
};

/// How the predictions that were sampled compare with the reference.
struct Verification {
  /// Sums of squares.
  struct Powers {
    void operator+=(const Powers& more);
    double relative_error() const;

    double error = 0;
    double visibility = 0;
    double flux = 0;
  };

  /// Empty if no row could be checked. Throws ErrorKind::accuracy if it is more than the contract
  /// allows.
  std::optional<double> checked_error(double accuracy) const;

  std::vector<std::vector<Powers>> powers = {};  ///< [setup][selected channel]
  std::size_t samples = 0;                       ///< Pairs of a row and a channel.
  /// Of the stored type and of the phase in double, which the contract does not count.
  double rounding = 0;
};

/// Unflagged samples that have a flagged solution, by what they got in its place.
struct FlaggedGains {
  std::size_t replaced = 0;
  std::size_t absent = 0;
};

/// All that the summary needs from the plans and the blocks.
struct Findings {
  /// Takes in those of other rows of the job, which were done at the same time.
  void merge(const Findings& other);

  std::vector<std::string> devices = {};
  double seconds_compute = 0;
  double seconds_estimated = 0;  ///< For the whole job. Only `explain` has it.
  Statistics statistics = {};
  HorizonRecord horizon = {};
  Verification verification = {};
  FlaggedGains flagged_gains = {};
};

struct Outcome {
  Summary summary = {};
  Statistics statistics = {};
  std::size_t input = 0;  ///< Its place in a list of inputs.
};

/// Each once: "cuda:0 + cuda:1".
std::string joined_devices(const std::vector<std::string>& devices);

}  // namespace skymodel::io
