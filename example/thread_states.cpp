// Prints each thread's state and blocking object.
#include <jdump/jdump.h>

#include <iostream>

int main(int argc, char** argv) try {
  const auto dump = jdump::open(argc > 1 ? argv[1] : "core");
  const auto runtime = dump ? dump->runtime() : dump.problem();
  if (!runtime) throw std::runtime_error(runtime.problem().message);
  for (const jdump::JavaThread thread : runtime->threads()) {
    const auto state = thread.state();
    std::cout << thread.name() << ": " << (state ? state->javaName() : "unknown");
    if (const auto object = thread.blockingObject().valueOr(std::nullopt)) {
      const auto type = object->javaClass();
      std::cout << " on " << (type ? type->name() : "?") << " 0x" << std::hex << object->address();
    }
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
