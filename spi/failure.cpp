#include "spi/failure.h"

namespace jdump::spi {

void fail(ProblemKind kind, fmt::string_view format, fmt::format_args arguments) {
  throw Failure({kind, fmt::vformat(format, arguments), ""});
}

}  // namespace jdump::spi
