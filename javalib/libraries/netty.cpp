#include "javalib/known_methods.h"

namespace jdump::javalib {

KnownMethods nettyMethods() {
  using enum Trait;
  return {.byPrefix = {{"io.netty.", {OfFramework}}},
          .byName = {{"io.netty.channel.epoll.Native", "epollWait", {Selects}}}};
}

}  // namespace jdump::javalib
