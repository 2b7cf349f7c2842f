#pragma once

#include <filesystem>
#include <new>

#include "core/base/fail.hpp"
#include "io/visibilities/ms/tables/table.hpp"

namespace skymodel::io::ms {

/// Runs `work`, and turns whatever it or casacore throws into an Error that names the set.
template <typename Work>
decltype(auto) at_set(const std::filesystem::path& set, ErrorKind kind, Work&& work) {
  return at_place(set.string(), [&]() -> decltype(auto) {
    try {
      return work();
    } catch (const Error&) {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const Damage& damage) {
      fail(cause::damaged, "it is truncated or damaged: {}; restore it from a copy", damage.what());
    } catch (const std::filesystem::filesystem_error& error) {
      fail(cause::of_errno(error.code().value()), "{}: {}", error.path1().string(),
           error.code().message());
    } catch (const std::exception& error) {
      // After a short write, casacore gives the cause as "Success".
      const std::string_view cause = error.what();
      const bool unwritten = cause.find("write error") != std::string_view::npos;
      fail(kind, "{}{}", cause, unwritten ? "; is the disk full, or a quota reached?" : "");
    }
  });
}

}  // namespace skymodel::io::ms
