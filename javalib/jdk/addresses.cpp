#include "javalib/jdk/addresses.h"

#include <arpa/inet.h>

#include <array>

#include "javalib/jdk/strings.h"
#include "spi/failure.h"

namespace jdump::javalib {
namespace {

std::string bytesIn(const spi::Object& array) {
  const spi::ArrayShape shape = array.heap().arrayShape(array.expect("[B").address());
  return array.heap().memory().text(shape.data, shape.length);
}

std::string numericText(const spi::Object& address) {
  const auto wide = address.as("java.net.Inet6Address");
  if (!wide) {
    const std::int64_t bits = address.required("holder").integer("address");
    return fmt::format("{}.{}.{}.{}", bits >> 24 & 0xff, bits >> 16 & 0xff, bits >> 8 & 0xff,
                       bits & 0xff);
  }
  const std::string bytes = bytesIn(wide->required("holder6").required("ipaddress"));
  if (bytes.size() != sizeof(in6_addr)) spi::corrupt("an IPv6 address has {} bytes", bytes.size());
  std::array<char, INET6_ADDRSTRLEN> text{};
  return fmt::format("[{}]", inet_ntop(AF_INET6, bytes.data(), text.data(), text.size()));
}

}  // namespace

void setPeer(SocketWait& wait, const spi::Object& inetAddress, std::int64_t port) {
  const std::string number = numericText(inetAddress);
  wait.peer = fmt::format("{}:{}", number, port);
  wait.host = stringField(inetAddress.required("holder"), "hostName");
  if (wait.host == number) wait.host.reset();
}

void setPeer(SocketWait& wait, const spi::Object& socketAddress) {
  if (const auto local = socketAddress.as("java.net.UnixDomainSocketAddress")) {
    const std::string path = bytesIn(local->required("path").required("path"));
    if (!path.empty()) wait.peer = path;
    return;
  }
  const spi::Object holder = socketAddress.expect("java.net.InetSocketAddress").required("holder");
  setPeer(wait, holder.required("addr"), holder.integer("port"));
}

std::optional<std::uint16_t> portOf(const spi::Object& socketAddress) {
  const auto address = socketAddress.as("java.net.InetSocketAddress");
  if (!address) return std::nullopt;
  return static_cast<std::uint16_t>(address->required("holder").integer("port"));
}

}  // namespace jdump::javalib
