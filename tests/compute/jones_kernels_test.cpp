#include "cpu/jones/jones_sum.hpp"
#include "engine/jones/plan_jones.hpp"
#include "tests/compute/isas.hpp"
#include "tests/compute/jones_problems.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::test {
namespace {

/// Counts the sources that reach each kernel.
class CountingSum : public JonesSum {
 public:
  explicit CountingSum(const cpu::Cores& cores) : sum_(cpu::make_jones_sum(cores)) {}

  void add(const AnyJonesBatch& batch, const JonesTask& task) const override {
    const std::size_t packs = std::visit([](const auto& it) { return it.packs; }, batch);
    (task.delay != nullptr ? by_delay : directly) += packs * shape_of(task.block)[1];
    sum_->add(batch, task);
  }
  std::string device() const override { return "cpu"; }
  std::size_t preferred_bytes() const override { return sum_->preferred_bytes(); }

  mutable std::size_t by_delay = 0;
  mutable std::size_t directly = 0;

 private:
  std::shared_ptr<const JonesSum> sum_;
};

class JonesKernel : public testing::TestWithParam<std::tuple<std::string_view, Method>> {};

TEST_P(JonesKernel, KeepsTheContractOnRandomProblems) {
  const Method method = std::get<Method>(GetParam());
  const cpu::Isa* const isa = isa_named(std::get<0>(GetParam()));
  if (isa == nullptr) GTEST_SKIP() << "this processor lacks the instruction set";
  const cpu::Cores cores = {1, *isa};
  const auto sum = std::make_shared<CountingSum>(cores);
  const Variant variant = {
      "", [&](const Problem& problem, double accuracy) {
        const Options options = {.method = method,
                                 .accuracy = accuracy,
                                 .time_smearing = problem.smearing.time,
                                 .bandwidth_smearing = problem.smearing.bandwidth};
        return engine_of(plan_from_tables(problem.model, problem.observation, options, sum, cores));
      }};
  for (unsigned seed = 1000; seed < 1008 + seed_count(16); ++seed) {
    SCOPED_TRACE(seed);
    const double accuracy = Random(seed).one_of({1e-3, 1e-5, 1e-5, 1e-9});
    expect_contract(variant, random_jones_problem(seed), accuracy, 1e-10);
  }
  EXPECT_EQ(sum->by_delay > sum->directly / 2, method == Method::delay);
}

INSTANTIATE_TEST_SUITE_P(, JonesKernel,
                         testing::Combine(testing::ValuesIn(isa_names),
                                          testing::Values(Method::direct, Method::delay)),
                         [](const auto& it) {
                           return std::string(to_string(std::get<1>(it.param))) + "_" +
                                  std::string(std::get<0>(it.param));
                         });

}  // namespace
}  // namespace skymodel::test
