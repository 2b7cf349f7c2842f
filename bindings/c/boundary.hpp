#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <system_error>

#include "core/base/fail.hpp"
#include "skymodel/predictor.hpp"
#include "skymodel/skymodel.h"

// What every function of the C interface does on the way in and out.

struct skymodel_model {
  skymodel::SkyModel sky;
};

namespace skymodel::c {

/// Thrown for a progress callback that returned non-zero.
struct Cancelled {};

/// Exported for libskymodel-io alone.
void set_last_error(const char* code, std::string_view text) noexcept;

inline int status_of(ErrorKind kind) {
  // In the order of ErrorKind. Nothing in C verifies, so nothing can fail to.
  constexpr std::array statuses = {SKYMODEL_ERROR_USAGE,       SKYMODEL_ERROR_INPUT,
                                   SKYMODEL_ERROR_UNSUPPORTED, SKYMODEL_ERROR_SYSTEM,
                                   SKYMODEL_ERROR_DEVICE,      SKYMODEL_ERROR_INTERNAL};
  return statuses[static_cast<std::size_t>(kind)];
}

/// Records the exception that is being handled.
inline int status_of_exception() noexcept {
  const auto failed = [](int status, const char* code, const char* text) {
    set_last_error(code, text);
    return status;
  };
  try {
    throw;
  } catch (const Error& error) {
    return failed(status_of(error.kind()), error.code(), error.what());
  } catch (const Cancelled&) {
    return failed(SKYMODEL_CANCELLED, "interrupted", "the progress callback cancelled the work");
  } catch (const std::bad_alloc&) {
    return failed(SKYMODEL_ERROR_MEMORY, "memory", "out of memory");
  } catch (const std::system_error& error) {
    return failed(SKYMODEL_ERROR_SYSTEM, "system", error.what());
  } catch (const std::exception& error) {
    return failed(SKYMODEL_ERROR_INTERNAL, "internal", error.what());
  } catch (...) {
    return failed(SKYMODEL_ERROR_INTERNAL, "internal", "an unknown exception was thrown");
  }
}

template <typename Work>
int guarded(Work&& work) noexcept {
  try {
    work();
    return SKYMODEL_OK;
  } catch (...) {
    return status_of_exception();
  }
}

template <typename T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail(ErrorKind::usage, "{} is NULL", name);
  return *pointer;
}

/// A caller's struct, which must be no older than the first release and may be newer than this
/// one. When a struct grows, its `first_size` is the offset of the first field that was added.
template <typename Struct>
Struct sized(const Struct* given, std::string_view name, std::size_t first_size = sizeof(Struct)) {
  constexpr std::size_t absurd = 4096;
  const std::size_t size = required(given, name).size;
  if (size < first_size || size > absurd) {
    fail(ErrorKind::usage, "the size of {} is {}; set it to the struct's sizeof, {}", name, size,
         sizeof(Struct));
  }
  const std::span bytes(reinterpret_cast<const char*>(given), size);
  const std::size_t known = std::min(size, sizeof(Struct));
  if (std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; })) {
    fail(ErrorKind::unsupported, "{} sets a field that skymodel {} does not have", name,
         skymodel_version());
  }
  Struct copy = {};
  std::memcpy(&copy, given, known);
  return copy;
}

/// The caller's elements may be longer than this release's, so their `size` is the stride.
template <typename Struct>
std::vector<Struct> sized_array(const Struct* first, std::size_t count, std::string_view name) {
  std::vector<Struct> elements;
  for (const auto* next = reinterpret_cast<const char*>(first); elements.size() < count;) {
    const Struct& given = elements.emplace_back(sized(reinterpret_cast<const Struct*>(next), name));
    if (given.size != first->size)
      fail(ErrorKind::usage, "{} is in an array whose sizes differ", name);
    next += given.size;
  }
  return elements;
}

/// The C constants count from 0, in the order of the enumeration.
template <typename Enum>
Enum choice(int value, Enum last, std::string_view name) {
  if (value >= 0 && value <= static_cast<int>(last)) return static_cast<Enum>(value);
  fail(ErrorKind::usage, "{} is {}; it must be from 0 to {}", name, value, static_cast<int>(last));
}

template <typename T>
std::vector<T> copied(const T* first, std::size_t count, std::size_t limit, std::string_view name) {
  if (count == 0) return {};
  if (count > limit)
    fail(ErrorKind::usage, "{} has {} values; the limit is {}", name, count, limit);
  return {&required(first, name), first + count};
}

inline std::optional<Direction> direction_from(const skymodel_direction* given) {
  if (given == nullptr) return {};
  return Direction{given->ra, given->dec, choice(given->frame, Frame::b1950, "the frame")};
}

}  // namespace skymodel::c
