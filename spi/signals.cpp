#include "spi/signals.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <map>

#include "spi/memory.h"

namespace jdump::spi {

SignalInfo SignalInfo::decode(std::span<const std::byte> bytes) {
  std::array<std::byte, kSize> whole{};
  std::copy_n(bytes.begin(), std::min(bytes.size(), kSize), whole.begin());
  const auto intAt = [&](std::size_t offset) {
    return static_cast<std::int32_t>(littleEndian(std::span(whole).subspan(offset, 4)));
  };
  return {intAt(0), intAt(8), intAt(16), littleEndian(std::span(whole).subspan(16))};
}

bool SignalInfo::hasFaultNumber() const {
  return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
         number == SIGTRAP;
}

bool SignalInfo::onlyStops() const {
  return number == 0 || number == SIGSTOP || (number == SIGTRAP && code > 0xff);
}

std::optional<Address> SignalInfo::faultAddress() const {
  return isFault() && code != SI_KERNEL ? std::optional(address) : std::nullopt;
}

std::string SignalInfo::name() const {
  const char* abbreviation = sigabbrev_np(number);
  return abbreviation != nullptr ? fmt::format("SIG{}", abbreviation)
                                 : fmt::format("signal {}", number);
}

std::string SignalInfo::codeName() const {
  constexpr int kAny = 0;
  static const std::map<std::pair<int, int>, std::string> kNames{
      {{kAny, SI_USER}, "SI_USER"},
      {{kAny, SI_KERNEL}, "SI_KERNEL"},
      {{kAny, SI_QUEUE}, "SI_QUEUE"},
      {{kAny, SI_TKILL}, "SI_TKILL"},
      {{SIGSEGV, SEGV_MAPERR}, "SEGV_MAPERR"},
      {{SIGSEGV, SEGV_ACCERR}, "SEGV_ACCERR"},
      {{SIGBUS, BUS_ADRALN}, "BUS_ADRALN"},
      {{SIGBUS, BUS_ADRERR}, "BUS_ADRERR"},
      {{SIGBUS, BUS_OBJERR}, "BUS_OBJERR"},
      {{SIGILL, ILL_ILLOPC}, "ILL_ILLOPC"},
      {{SIGILL, ILL_ILLOPN}, "ILL_ILLOPN"},
      {{SIGILL, ILL_PRVOPC}, "ILL_PRVOPC"},
      {{SIGFPE, FPE_INTDIV}, "FPE_INTDIV"},
      {{SIGFPE, FPE_INTOVF}, "FPE_INTOVF"},
      {{SIGFPE, FPE_FLTDIV}, "FPE_FLTDIV"},
      {{SIGFPE, FPE_FLTINV}, "FPE_FLTINV"}};
  for (const int signal : {number, kAny}) {
    if (const auto found = kNames.find({signal, code}); found != kNames.end()) return found->second;
  }
  return std::to_string(code);
}

}  // namespace jdump::spi
