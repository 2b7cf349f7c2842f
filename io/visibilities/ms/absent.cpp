// Stands in for the rest of this folder in a build without casacore.

#include "core/base/fail.hpp"
#include "io/visibilities/formats.hpp"
#include "io/visibilities/ms/create.hpp"

namespace skymodel::io::ms {
namespace {

[[noreturn]] void fail_without_casacore(const std::filesystem::path& path) {
  fail(ErrorKind::unsupported,
       "{}: this is a Measurement Set, and skymodel was built without casacore; install it "
       "(casacore-dev in Debian) and build with -DSKYMODEL_CASACORE=ON",
       path.string());
}

}  // namespace

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path, const OpenOptions&) {
  fail_without_casacore(path);
}

std::unique_ptr<BlockSink> create(const Schedule&, const std::vector<std::string>&,
                                  const Destination& destination) {
  fail_without_casacore(destination.path);
}

}  // namespace skymodel::io::ms
