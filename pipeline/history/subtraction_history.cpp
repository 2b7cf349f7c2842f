#include "pipeline/history/subtraction_history.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include "core/base/fail.hpp"

namespace skymodel::io {
namespace {

using Subtractions = std::vector<SubtractionHistory::Subtraction>;

/// The places, ascending, of subtractions whose fingerprints add up to `sum`. Empty if none do.
std::vector<std::size_t> summing_to(std::uint64_t sum, const Subtractions& applied,
                                    std::uint64_t ModelMark::*mark = &ModelMark::part) {
  const auto value = [&](std::size_t index) { return applied[index].model.*mark; };
  for (std::size_t index = applied.size(); index-- > 0;) {
    if (value(index) == sum) return {index};
  }
  // Any that came one after another, as the models of one command do.
  for (std::size_t first = 0; first < applied.size(); ++first) {
    std::uint64_t total = 0;
    for (std::size_t last = first; last < applied.size(); ++last) {
      total += value(last);
      if (total != sum) continue;
      std::vector<std::size_t> places(last + 1 - first);
      std::iota(places.begin(), places.end(), first);
      return places;
    }
  }
  // Any at all among the latest few.
  const std::size_t latest = std::min<std::size_t>(applied.size(), 12);
  std::vector<std::size_t> places;
  for (unsigned subset = 1; subset < 1U << latest; ++subset) {
    places.clear();
    std::uint64_t total = 0;
    for (std::size_t bit = 0; bit < latest; ++bit) {
      if ((subset >> bit & 1U) == 0) continue;
      places.push_back(applied.size() - latest + bit);
      total += value(places.back());
    }
    if (total == sum) return places;
  }
  return {};
}

/// Takes away what adding `model` undoes, and returns it.
Subtractions undo(const ModelMark& model, Subtractions& applied) {
  Subtractions undone;
  const std::vector<std::size_t> places = summing_to(model.part, applied);
  for (const std::size_t place : std::views::reverse(places)) {
    undone.push_back(applied[place]);
    applied.erase(applied.begin() + static_cast<std::ptrdiff_t>(place));
  }
  if (!undone.empty()) return undone;
  // A part is given back from the whole, or from what is left of the whole.
  for (SubtractionHistory::Subtraction& each : std::views::reverse(applied)) {
    if (each.entry->model.part != model.whole || model.part == model.whole) continue;
    each.model.part -= model.part;
    return {each};
  }
  return {};
}

/// Other programs renumber windows, average them and cut them short. One that is no longer there as
/// it was recorded is taken to be every window that overlaps it.
bool covers_window(const HistoryEntry& entry, const WindowMark& window,
                   const std::vector<WindowMark>& present) {
  return entry.windows.empty() || std::ranges::any_of(entry.windows, [&](const WindowMark& it) {
           return it == window || (it.lowest <= window.highest && window.lowest <= it.highest &&
                                   std::ranges::find(present, it) == present.end());
         });
}

/// For each setup, the different sets of entries that cover its selected windows.
std::vector<std::set<std::vector<bool>>> covers_by_setup(const std::vector<HistoryEntry>& entries,
                                                         const Selection& selection) {
  const std::vector<WindowMark> present = windows_in(selection.description);
  std::vector<std::set<std::vector<bool>>> covers(selection.setups.size());
  for (std::size_t setup = 0; setup < covers.size(); ++setup) {
    if (selection.setups[setup].rows == 0) continue;
    const std::vector<int> ids = selection.selected(setup, &SpectralSetup::windows);
    if (ids.empty()) covers[setup].emplace(entries.size(), true);
    for (const int id : std::set(ids.begin(), ids.end())) {
      const WindowMark& window = *std::ranges::find(present, id, &WindowMark::id);
      std::vector<bool> covered(entries.size());
      for (std::size_t index = 0; index < entries.size(); ++index) {
        covered[index] = covers_window(entries[index], window, present);
      }
      covers[setup].insert(covered);
    }
  }
  return covers;
}

std::string smearing_options(Smearing smearing) {
  if (smearing.time && smearing.bandwidth) return "--time-smearing and --bandwidth-smearing";
  if (!smearing.any()) return "no smearing";
  return smearing.time ? "--time-smearing alone" : "--bandwidth-smearing alone";
}

std::string image_options(const ImageFingerprint& image) {
  return image.option.empty() ? "neither --image-steps nor --image-order"
                              : "--image-" + image.option;
}

/// How a subtraction's Jones terms differ from those in hand, and the remedy. Empty if they do not.
std::optional<std::string> other_terms(const std::vector<TermMark>& recorded,
                                       const std::vector<TermMark>& given) {
  for (const TermMark& mark : recorded) {
    if (std::ranges::count(given, mark) > 0) continue;
    return fmt::format("with {}; give the same, and files with the same contents, to undo that",
                       mark.options);
  }
  for (const TermMark& mark : given) {
    if (std::ranges::count(recorded, mark) == 0)
      return fmt::format("without {}; leave that out to undo it", quote(mark.options));
  }
  return {};
}

bool share_a_plane(const ImageFingerprint& a, const ImageFingerprint& b) {
  return std::ranges::any_of(a.planes, [&](std::uint32_t it) { return b.planes.contains(it); });
}

}  // namespace

SubtractionHistory::SubtractionHistory(const Selection& selection)
    : selection_(selection), entries_(entries_in(selection.description.history)) {
  if (std::ranges::count(entries_, Operation::subtract, &HistoryEntry::operation) == 0) return;
  if (std::ranges::any_of(entries_, [](const HistoryEntry& it) {
        return !it.windows.empty() || it.times.limited() || it.skip_autos;
      })) {
    add_subsets_by_row();
    return;
  }
  for (const Field* field : selection.fields) {
    add_subset(*field, std::vector<bool>(entries_.size(), true));
  }
}

/// Selections overlap only where some row is in both, so it takes a survey to tell.
void SubtractionHistory::add_subsets_by_row() {
  std::set<std::tuple<std::size_t, std::optional<std::size_t>, std::vector<bool>>> kinds;
  std::vector<bool> covered(entries_.size());
  selection_.visit_rows_without_uvw([&](const RowLabel& row, std::size_t) {
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      const HistoryEntry& entry = entries_[index];
      covered[index] = entry.times.contains(row.time) && !(entry.skip_autos && row.autocorrelation);
    }
    kinds.insert({row.field, row.setup, covered});
  });

  const auto covers = covers_by_setup(entries_, selection_);
  for (const auto& [field, own_setup, by_row] : kinds) {
    const std::size_t end = own_setup ? *own_setup + 1 : covers.size();
    for (std::size_t setup = own_setup.value_or(0); setup < end; ++setup) {
      for (const std::vector<bool>& by_window : covers[setup]) {
        for (std::size_t index = 0; index < covered.size(); ++index) {
          covered[index] = by_row[index] && by_window[index];
        }
        add_subset(selection_.description.fields[field], covered);
      }
    }
  }
}

/// `covered` says which entries have the data's window, time and kind of baseline.
void SubtractionHistory::add_subset(const Field& field, std::vector<bool> covered) {
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    covered[index] = covered[index] && entries_[index].covers(field);
  }
  if (!seen_.insert(covered).second) return;

  Subtractions applied;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const HistoryEntry& entry = entries_[index];
    if (entry.operation == Operation::predict) {
      if (covered[index] || !entry.rest_kept) applied.clear();
    } else if (covered[index] && entry.operation == Operation::subtract) {
      // The fingerprint of an empty model is 0.
      if (entry.model.part != 0) applied.push_back({entry.model, &entry});
    } else if (covered[index] && entry.operation == Operation::add) {
      undo(entry.model, applied);
    }
  }
  if (!applied.empty()) subsets_.push_back({&field, std::move(applied)});
}

bool SubtractionHistory::has(const ModelMark& model) const {
  return std::ranges::any_of(
      subsets_, [&](const Subset& it) { return !summing_to(model.part, it.applied).empty(); });
}

bool SubtractionHistory::has_part_of(std::uint64_t whole) const {
  return std::ranges::any_of(subsets_, [&](const Subset& it) {
    return !summing_to(whole, it.applied, &ModelMark::whole).empty();
  });
}

void SubtractionHistory::check_subtraction(const ModelMark& model, std::string_view name,
                                           const Warn& warn) const {
  const std::string path = selection_.description.path.string();
  const Field* doubtful = nullptr;
  for (const Subset& subset : subsets_) {
    const auto refuse_if = [&](const std::vector<std::size_t>& places, std::string_view what) {
      if (places.empty()) return;
      const HistoryEntry& entry = *subset.applied[places.back()].entry;
      std::string where =
          (entry.some_rows ? "some rows of field " : "field ") + to_string(*subset.field);
      if (!entry.windows.empty()) where += " in a selected window";
      if (entry.times.limited()) where += " in the time range " + to_string(entry.times);
      fail(cause::history,
           "{}: its history says that {} in {} is already subtracted from {}; give --again to "
           "subtract it once more",
           path, what, name, where);
    };
    refuse_if(summing_to(model.part, subset.applied),
              model.part == model.whole ? "the model" : "this part of the model");
    if (model.part == model.whole) {
      refuse_if(summing_to(model.whole, subset.applied, &ModelMark::whole), "a part of the model");
      continue;
    }
    refuse_if(summing_to(model.whole, subset.applied), "the whole of the model");
    const bool has_other_part = !summing_to(model.whole, subset.applied, &ModelMark::whole).empty();
    const bool completes = !summing_to(model.whole - model.part, subset.applied).empty();
    if (has_other_part && !completes) doubtful = subset.field;
  }
  if (doubtful == nullptr) return;
  warn(warning(
      "subtracted-before",
      "{}: its history says that another part of the model in {} is already subtracted from field "
      "{}; any component that is in both parts is being subtracted twice",
      path, name, to_string(*doubtful)));
}

void SubtractionHistory::check_addition(const ModelMark& model, std::string_view name,
                                        const Warn& warn) const {
  const std::string path = selection_.description.path.string();
  std::string_view doubt;
  for (const Subset& subset : subsets_) {
    Subtractions applied = subset.applied;
    const auto require_terms = [&](const HistoryEntry& entry) {
      if (const auto other = other_terms(entry.terms, selection_.terms.marks())) {
        fail(cause::history, "{}: its history says that the model in {} was subtracted {}", path,
             name, *other);
      }
    };
    const auto all_undone = undo(model, applied);
    for (const auto& [left, entry] : applied) {
      if (!all_undone.empty() || left.part == 0 || left.whole != model.whole) continue;
      // Under another beam, the same selectors choose another part of the model.
      require_terms(*entry);
      if (!entry->terms.empty() && model.part == model.whole) {
        fail(cause::history,
             "{}: its history says that only a part of the model in {} was subtracted; give the "
             "same --direction or selectors to undo that",
             path, name);
      }
      doubt = "other components or values";
    }
    for (const Subtraction& undone : all_undone) {
      const HistoryEntry& entry = *undone.entry;
      if (entry.convention != selection_.convention) {
        fail(cause::history,
             "{0}: its history says that the model in {1} was subtracted with --pol-convention "
             "{2}; give --pol-convention {2} to undo that",
             path, name, to_string(entry.convention));
      }
      if (smearing_options(entry.smearing) != smearing_options(selection_.smearing)) {
        fail(cause::history,
             "{0}: its history says that the model in {1} was subtracted with {2}; give {2} to "
             "undo that",
             path, name, smearing_options(entry.smearing));
      }
      require_terms(entry);
      if (!entry.terms.empty() && entry.model.part == model.whole && model.part != model.whole)
        doubt = "all";
      if (entry.model_options != selection_.model_options) {
        fail(cause::history,
             "{0}: its history says that the model in {1} was subtracted with {2}; give {2} to "
             "undo that",
             path, name,
             entry.model_options.empty()
                 ? fmt::format("no {}", fmt::join(selection_.model_options, " and no "))
                 : fmt::format("just {}", fmt::join(entry.model_options, " and ")));
      }
    }
  }
  if (doubt.empty()) return;
  warn(warning("not-undone",
               "{}: its history says that {} of the model in {} had been subtracted; adding this "
               "does not restore the data",
               path, doubt, name));
}

void SubtractionHistory::check_planes(Operation operation, const ModelFile& images,
                                      const ModelMark& model, const Warn& warn) const {
  for (const Subset& subset : subsets_) {
    Subtractions applied = subset.applied;
    if (operation == Operation::add && !undo(model, applied).empty()) continue;
    for (const auto& [left, entry] : applied) {
      if (left.part == 0 || left.whole == model.whole) continue;
      if (!share_a_plane(entry->image, images.image)) continue;
      const bool other_options = entry->image.option != images.image.option;
      const std::string fact = fmt::format(
          "{}: its history says that planes of the model in {} are already subtracted from field "
          "{}, {}",
          selection_.description.path.string(), images.path.string(), to_string(*subset.field),
          other_options ? "with " + image_options(entry->image) : "as another set of images");
      if (operation == Operation::add) {
        if (other_options) {
          fail(cause::history, "{}; give {} to undo that", fact, image_options(entry->image));
        }
        warn(warning("not-undone", "{}; adding these does not undo that", fact));
      } else if (left.part != left.whole && model.part != model.whole) {
        warn(warning("subtracted-before",
                     "{}; any pixel that was chosen both times is being subtracted twice", fact));
      } else {
        fail(cause::history, "{}; give --again to subtract them once more", fact);
      }
    }
  }
}

}  // namespace skymodel::io
