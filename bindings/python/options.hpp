#pragma once

#include "bindings/python/values.hpp"
#include "skymodel/files.hpp"

namespace skymodel::python {

/// A call's keyword arguments. Each is removed as it is read, and None leaves the default.
class Keywords {
 public:
  explicit Keywords(nb::dict given) : given_(std::move(given)) {}

  nb::object take(const char* name) const { return given_.attr("pop")(name, nb::none()); }

  template <typename T>
  void read(const char* name, T& target) const {
    if (const nb::object value = take(name); !value.is_none()) target = value_from<T>(value, name);
  }

  template <typename T>
  void read(const char* name, std::optional<T>& target) const {
    if (const nb::object value = take(name); !value.is_none()) target = value_from<T>(value, name);
  }

  void require_all_read() const;

 private:
  nb::dict given_;
};

/// The result borrows the progress callback, so that it can be copied without the GIL.
Options options_from(const Keywords& keywords);

io::ModelOptions model_options_from(const Keywords& keywords);

/// Of None, or of what _selectors.listed() returns.
std::vector<io::Selector> selectors_from(nb::handle listed);

/// Of what _options.file_keywords() returns. Any keyword that is left over is an error.
io::FileOptions file_options_from(const Keywords& keywords);

/// Of what _observation.checked() returns.
Observation observation_from(nb::handle given);

}  // namespace skymodel::python
