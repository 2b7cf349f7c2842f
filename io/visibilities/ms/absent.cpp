// Stands in for the rest of this folder in a build without casacore.

#include "core/base/fail.hpp"
#include "io/visibilities/formats.hpp"

namespace skymodel::io::ms {

std::unique_ptr<VisibilityFile> open(const std::filesystem::path& path, const OpenOptions&) {
  fail(ErrorKind::unsupported,
       "{}: this is a Measurement Set, and skymodel was built without casacore; install it "
       "(casacore-dev in Debian) and build with -DSKYMODEL_CASACORE=ON",
       path.string());
}

}  // namespace skymodel::io::ms
