#pragma once

#include <map>
#include <span>

#include "pipeline/statistics.hpp"
#include "pipeline/verifier.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// Applies a model to block after block, and keeps the figures for the summary.
class BlockProcessor {
 public:
  /// Plans at once, so that a model or device that will not do is refused before any writing.
  BlockProcessor(const SkyModel& model, const Selection& selection, Operation operation,
                 const FileOptions& options);
  BlockProcessor(const BlockProcessor&) = delete;
  BlockProcessor& operator=(const BlockProcessor&) = delete;

  void process(Block& block);

  /// Fills in what the blocks have shown. Throws if verification fails.
  void conclude(Summary& summary) const;

  const Statistics& statistics() const { return statistics_; }
  /// Those of the plans so far, each once.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  using Rows = std::span<const std::size_t>;

  const Predictor& predictor_for(std::size_t field, std::size_t band);
  void choose_rows(Block& block);
  template <typename Sample>
  void apply(Block& block, std::vector<Sample>& data, Rows rows);
  template <typename Sample>
  void combine(const Block& block, std::vector<Sample>& data, Rows rows);
  void report(double terms) const;

  const SkyModel& model_;
  const Selection& selection_;
  Operation operation_;
  const FileOptions& options_;
  std::map<std::pair<std::size_t, std::size_t>, Predictor> predictors_;  ///< By field and band.
  std::optional<Verifier> verifier_;

  std::vector<std::size_t> rows_;  ///< Those of this block that get the model, by field.
  std::vector<double> uvw_;
  Samples predicted_;
  std::vector<Statistics> row_statistics_;

  std::vector<std::string> warnings_;
  Statistics statistics_;
  double terms_done_ = 0;
  double seconds_ = 0;
};

}  // namespace skymodel::io
