#pragma once

#include <algorithm>
#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "core/sky/sources.hpp"
#include "engine/plan_model.hpp"

namespace skymodel::test {

struct Problem {
  SkyModel model = {};
  Observation observation = {};
  std::vector<double> uvw = {};  ///< [row][3], in metres.
  Smearing smearing = {};
  std::vector<double> intervals = {};
  std::vector<std::int32_t> antennas = {};  ///< [row][2]
  std::vector<double> times = {};

  std::size_t rows() const { return uvw.size() / 3; }
  std::vector<std::array<double, 3>> typical_uvw() const;
  Sources sources() const { return {model, observation, smearing}; }
};

/// One method on one device or instruction set.
struct Variant {
  std::string name;
  std::function<std::unique_ptr<const Engine>(const Problem&, double accuracy)> make;
  /// Why it cannot run here; empty if it can.
  std::function<std::string()> why_unavailable = [] { return ""; };
  /// Another variant has the same method and arithmetic, so the longest tests leave this one out.
  bool repeats = false;
  /// Of the random problems. It is less for one that repeats another, or is slow to emulate.
  double share = 1;
  /// Whether the method's own kernel has run since this was last called, where that can be seen.
  std::function<bool()> has_run = {};
};

/// Every fast engine. Each test program defines this.
std::vector<Variant> fast_variants();

/// As Options::device takes it. Each test program defines this too.
extern const char* const tested_device;

/// The fixture for tests of that device through the planner.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() override;
  static bool on_a_gpu() { return std::string_view(tested_device) != "cpu"; }
};

Variant reference_variant();

/// Runs the model as a Predictor would, but with none of its checks.
std::unique_ptr<const Engine> engine_of(PlannedModel model);

/// The fixture for tests that every engine must pass. A method leaves what it cannot take to the
/// direct sum, so a test fails unless the variant's own method has run.
class EngineTest : public testing::TestWithParam<Variant> {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// For a test of something that these methods have to decline.
  void allow_fallback(std::initializer_list<Method> methods) {
    may_fall_back_ = std::ranges::any_of(methods, [](Method method) {
      return GetParam().name.find(to_string(method)) != std::string::npos;
    });
  }
  /// For a test in which no kernel has anything to sum.
  void allow_no_kernel() { may_fall_back_ = true; }

 private:
  bool may_fall_back_ = false;
};

std::string variant_name(const testing::TestParamInfo<Variant>& info);

/// Keeps GoogleTest from printing a variant's bytes.
void PrintTo(const Variant& variant, std::ostream* out);

using Visibilities = std::vector<std::complex<double>>;

void run(const Engine& engine, const VisibilityBlock& block, Operation operation);

/// With no data.
VisibilityBlock block_of(const Problem& problem);

/// [row][channel][correlation]
Visibilities predict(const Engine& engine, const Problem& problem);
Visibilities predict(const Variant& variant, const Problem& problem, double accuracy);

/// Checks the accuracy contract against the reference, overall and in each channel. `rounding`
/// is the relative error that the phase in double is allowed.
void expect_contract(const Variant& variant, const Problem& problem, double accuracy,
                     double rounding = 0);

}  // namespace skymodel::test
