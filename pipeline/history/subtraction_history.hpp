#pragma once

#include <set>

#include "pipeline/checks/warnings.hpp"
#include "pipeline/history/history.hpp"

namespace skymodel::io {

/// The subtractions that no `add` has undone in the selected data, by their history.
class SubtractionHistory {
 public:
  explicit SubtractionHistory(const Selection& selection);

  /// Whether this very model is subtracted from any of the data.
  bool has(const ModelMark& model) const;
  bool has_part_of(std::uint64_t whole) const;

  /// Throws if the model, or a part of it, would be subtracted for a second time. Warns where that
  /// cannot be told. `name` is for messages.
  void check_subtraction(const ModelMark& model, std::string_view name, const Warn& warn) const;

  /// Throws if adding the model would undo its subtraction with other settings. Warns if it
  /// would not restore the data.
  void check_addition(const ModelMark& model, std::string_view name, const Warn& warn) const;

  /// The same two checks for model images whose planes were subtracted as other components: with
  /// other options, or among other planes.
  void check_planes(Operation operation, const ModelFile& images, const ModelMark& model,
                    const Warn& warn) const;

  struct Subtraction {
    ModelMark model;  ///< What is left of it.
    const HistoryEntry* entry;
  };

 private:
  /// The data that the same entries cover.
  struct Subset {
    const Field* field;  ///< One that has such data.
    std::vector<Subtraction> applied;
  };

  void add_subsets_by_row();
  void add_subset(const Field& field, std::vector<bool> covered);

  const Selection& selection_;
  std::vector<HistoryEntry> entries_;
  std::set<std::vector<bool>> seen_;
  std::vector<Subset> subsets_;
};

}  // namespace skymodel::io
