#include "support/failure.hpp"
#include "verbs.hpp"

namespace simt::command {

int cc(const toolchain::Arguments& /*arguments*/) {
    throw Failure(Failure::Kind::Unsupported, "`simt cc` is not available in this version");
}

}  // namespace simt::command
