#pragma once

#include <future>
#include <system_error>

#include "core/base/fail.hpp"

namespace skymodel {

inline constexpr std::string_view thread_remedy =
    "the limit on processes (ulimit -u) or on memory (ulimit -v) may be reached, so raise it or "
    "lower --threads";

/// Calls `start`, which starts a thread, and explains why if it cannot.
auto starting_thread(const auto& start) try {
  return start();
} catch (const std::system_error& error) {
  fail(ErrorKind::system, "cannot start a thread: {}; {}", error.code().message(), thread_remedy);
}

template <typename Work>
auto in_background(Work work) {
  return starting_thread([&] { return std::async(std::launch::async, std::move(work)); });
}

}  // namespace skymodel
