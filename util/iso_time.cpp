#include "util/iso_time.h"

#include <algorithm>
#include <cstdlib>
#include <ctime>

namespace jdump::util {

std::optional<std::chrono::nanoseconds> parseIsoTime(const std::string& text) {
  // Nanoseconds overflow in 2262.
  constexpr int kMostYearsSince1900 = 300;
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr || parts.tm_year > kMostYearsSince1900 || parts.tm_year < 0)
    return std::nullopt;
  const double fraction = *rest == '.' ? std::min(std::strtod(rest, nullptr), 1.0) : 0;
  return std::chrono::seconds(timegm(&parts)) +
         duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(fraction));
}

}  // namespace jdump::util
