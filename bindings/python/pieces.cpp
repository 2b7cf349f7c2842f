#include "bindings/python/pieces.hpp"

#include <tuple>

#include "io/sky/image/components.hpp"
#include "pipeline/library/memory_model.hpp"

// A file's facts cross as nested tuples of plain values, which Python only compares and pickles.

namespace skymodel::python {
namespace {

auto members_of(Direction& it) {
  return std::tie(it.ra, it.dec, it.frame);
}

auto members_of(std::pair<double, double>& it) {
  return std::tie(it.first, it.second);
}

auto members_of(io::ImageFingerprint& it) {
  return std::tie(it.planes, it.option);
}

auto members_of(io::ImageGeometry& it) {
  return std::tie(it.width, it.height, it.origin, it.origin_x, it.origin_y, it.step_x, it.step_y,
                  it.projection, it.slant, it.has_origin);
}

/// What the checks, the selectors and the history need. The rest was reported when it was read.
auto members_of(io::ModelFile& it) {
  return std::tie(it.path, it.stated_centre, it.stated_frequency, it.single_hand, it.plane_bands,
                  it.steps, it.image, it.grid);
}

template <typename T>
concept Record = requires(T value) {
  members_of(value);
};

template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <typename T>
concept Collection = std::same_as<T, std::vector<typename T::value_type>> ||
    std::same_as<T, std::set<typename T::value_type>>;

template <typename T>
nb::object encoded(const T& value) {
  if constexpr (Record<T>) {
    T copy = value;
    return std::apply([](auto&... each) { return nb::make_tuple(encoded(each)...); },
                      members_of(copy));
  } else if constexpr (Optional<T>) {
    return value ? encoded(*value) : nb::none();
  } else if constexpr (Collection<T> || std::same_as<T, std::array<double, 2>>) {
    nb::list items;
    for (const auto& each : value) items.append(encoded(each));
    return nb::tuple(items);
  } else if constexpr (std::is_enum_v<T>) {
    return nb::cast(static_cast<int>(value));
  } else {
    return nb::cast(value);
  }
}

template <typename T>
T decoded(nb::handle given) {
  T value = {};
  if constexpr (Record<T>) {
    std::size_t index = 0;
    std::apply(
        [&]<typename... Each>(Each&... each) { ((each = decoded<Each>(given[index++])), ...); },
        members_of(value));
  } else if constexpr (Optional<T>) {
    if (!given.is_none()) value = decoded<typename T::value_type>(given);
  } else if constexpr (Collection<T>) {
    for (const nb::handle each : given) {
      value.insert(value.end(), decoded<typename T::value_type>(each));
    }
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(nb::cast<int>(given));
  } else {
    value = nb::cast<T>(given);
  }
  return value;
}

}  // namespace

PackedPieces::PackedPieces(nb::handle pieces) {
  for (const nb::handle piece : pieces) {
    auto file = decoded<std::optional<io::ModelFile>>(piece[1]).value_or(io::ModelFile());
    file.whole = decoded<std::optional<std::uint64_t>>(piece[2]);
    file.chosen_by_place = nb::cast<bool>(piece[3]);
    pieces_.emplace_back(PackedModel(piece[0]), std::move(file));
  }
}

std::vector<io::ModelFile> PackedPieces::unpack(const io::ModelOptions& options) const {
  std::vector<io::ModelFile> files;
  for (const auto& [model, facts] : pieces_) {
    io::ModelFile file = facts;
    file.sky = model.unpack();
    std::ranges::move(io::as_model_files(std::move(file), options), std::back_inserter(files));
  }
  return files;
}

nb::list pieces_of(std::vector<io::ModelFile> files) {
  nb::list pieces;
  for (io::ModelFile& file : files) {
    io::turn_map_into_points(file);
    const nb::tuple parts = tables_and_images(std::exchange(file.sky, {}));
    pieces.append(nb::make_tuple(parts, encoded(file), file.whole, file.chosen_by_place));
  }
  return pieces;
}

}  // namespace skymodel::python
