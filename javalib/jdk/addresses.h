#pragma once

#include "jdump/java_thread.h"
#include "spi/objects.h"

// setPeer() fills in a wait's peer and that peer's host name.
namespace jdump::javalib {

/// From an InetAddress and a port.
void setPeer(SocketWait& wait, const spi::Object& inetAddress, std::int64_t port);
/// From a SocketAddress.
void setPeer(SocketWait& wait, const spi::Object& socketAddress);

/// None for a SocketAddress that has no port.
std::optional<std::uint16_t> portOf(const spi::Object& socketAddress);

}  // namespace jdump::javalib
