#pragma once

#include "cpu/isa.hpp"
#include "engine/jones/apparent_fluxes.hpp"

namespace skymodel {

/// What a batch is made of.
struct BatchRequest {
  const TermAtTime& term;
  double tolerance;
  const Sources& sources;
  /// All of one shape.
  std::span<const std::uint32_t> members;
  const SkyPoints& points;  ///< The same.
  JonesKind kind;
  std::span<const Channel> nodes;
};

/// Asks whether a batch's nodes suffice, by how well they give the ends of their run.
struct BatchCheck {
  std::array<Channel, 2> ends;
  std::vector<double> weights;      ///< [end][node]
  std::vector<double> taper_paths;  ///< As in cpu::JonesCheck.
  std::vector<double> errors = {};  ///< The result for each member, in Jy.
};

/// Fills batches from a Jones term, and keeps their memory from one to the next.
template <typename Real>
class BatchMaker {
 public:
  explicit BatchMaker(const cpu::Cores& cores) : cores_(cores), threads_(cores.threads) {}

  /// Valid until the next call.
  const JonesBatch<Real>& make(const BatchRequest& request, BatchCheck* check = nullptr);

  /// Leaves a member of the last batch with no flux.
  void drop(std::size_t member);

 private:
  struct Tables {
    void lay_out(const BatchRequest& request, std::size_t count, std::span<const Channel> nodes);
    /// The chunk's members go from `place` on.
    void fill(const BatchRequest& request, IndexRange chunk, const JonesTerm::Table& table,
              std::size_t place, const cpu::JonesKernels<Real>& kernels);

    AlignedArray<double> directions, ellipses;
    AlignedArray<Real> fluxes, jones;
    JonesBatch<Real> batch = {};
  };

  struct Thread {
    JonesBuffer buffer;
    Tables with_ends;
  };

  cpu::Cores cores_;
  Tables tables_;
  std::vector<Thread> threads_;
};

}  // namespace skymodel
