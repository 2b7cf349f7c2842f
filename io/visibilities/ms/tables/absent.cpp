// Stands in for records.cpp in a build without casacore.

#include "core/base/fail.hpp"
#include "io/visibilities/ms/tables/records.hpp"

namespace skymodel::io::ms {
namespace {

[[noreturn]] void refuse_casa_model() {
  fail(ErrorKind::unsupported,
       "this is a CASA model, and skymodel was built without casacore; install it (casacore-dev "
       "in Debian) and build with -DSKYMODEL_CASACORE=ON");
}

}  // namespace

Record read_keywords(const std::filesystem::path&) {
  refuse_casa_model();
}

void read_records(const std::filesystem::path&, const std::function<void(const Record&)>&) {
  refuse_casa_model();
}

std::vector<long long> first_cell_shape(const std::filesystem::path&, const std::string&) {
  refuse_casa_model();
}

std::vector<float> read_first_cell(const std::filesystem::path&, const std::string&) {
  refuse_casa_model();
}

}  // namespace skymodel::io::ms
