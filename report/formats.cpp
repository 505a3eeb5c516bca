#include "report/formats.h"

#include <array>

namespace jdump::report {

#define REPORT_FORMAT(function) ReportFormat function();
#include "report/formats.def"
#undef REPORT_FORMAT

std::span<const ReportFormat> reportFormats() {
  static const std::array kFormats{
#define REPORT_FORMAT(function) function(),
#include "report/formats.def"
#undef REPORT_FORMAT
  };
  return kFormats;
}

}  // namespace jdump::report
