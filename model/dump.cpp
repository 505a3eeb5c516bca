#include <algorithm>

#include "model/backend.h"

namespace jdump {

std::optional<Image> Dump::image() const {
  return dump_->image ? std::optional(Image(*dump_->image)) : std::nullopt;
}

Result<JavaRuntime> Dump::runtime() const {
  if (!dump_->runtime) return dump_->problems.back();
  return JavaRuntime(*dump_->runtime);
}

std::vector<Gap> Dump::gaps() const {
  std::vector<Gap> all;
  for (Problem& problem : dump_->runtime ? dump_->runtime->problems() : std::vector<Problem>()) {
    all.push_back({"some threads or locks", std::move(problem), true, 1});
  }
  if (dump_->image) std::ranges::move(dump_->image->gaps(), std::back_inserter(all));
  return all;
}

DumpKind Dump::kind() const { return dump_->format.kind; }
const DumpFormat& Dump::format() const { return dump_->format; }
const std::optional<std::string>& Dump::time() const { return dump_->time; }
std::optional<SlimDetail> Dump::slimDetail() const { return dump_->slimDetail; }
const std::optional<Crash>& Dump::crash() const { return dump_->crash; }
const std::optional<Trigger>& Dump::trigger() const { return dump_->trigger; }
std::span<const JavaThread> Dump::nativeThreads() const { return dump_->nativeThreads; }
std::span<const Problem> Dump::problems() const { return dump_->problems; }

std::string_view Image::architecture() const { return image_->facts().architecture; }
std::optional<std::int32_t> Image::exitStatus() const { return image_->facts().exitStatus; }
std::optional<std::int32_t> Image::processId() const { return image_->facts().processId; }
std::uint64_t Image::missingBytes() const { return image_->facts().missingBytes; }
bool Image::isTruncated() const { return image_->facts().isTruncated; }
std::optional<std::chrono::microseconds> Image::cpuTime() const { return image_->facts().cpuTime; }
std::span<const ImageThread> Image::threads() const { return image_->facts().threads; }
std::span<const ImageModule> Image::modules() const { return image_->facts().modules; }

Result<std::vector<std::byte>> Image::read(Address address, std::size_t size) const {
  return image_->read(address, size);
}

}  // namespace jdump
