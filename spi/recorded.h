#pragma once

#include <utility>

#include "model/backend.h"

// The model for a dump that is text: it has what the VM wrote, and no memory.
namespace jdump::spi {

class RecordedImage final : public backend::Image {
 public:
  explicit RecordedImage(backend::ImageFacts facts) : facts_(std::move(facts)) {}

  const backend::ImageFacts& facts() const override { return facts_; }
  Result<std::vector<std::byte>> read(Address /*address*/, std::size_t /*size*/) const override {
    return Problem{ProblemKind::Unavailable, "a log holds no memory", ""};
  }

 private:
  backend::ImageFacts facts_;
};

class RecordedThread final : public backend::Thread {
 public:
  RecordedThread(backend::ThreadFacts facts, JavaStack stack)
      : facts_(std::move(facts)), stack_(std::move(stack)) {}

  const backend::ThreadFacts& facts() const override { return facts_; }
  Result<std::optional<Blocker>> blocker() const override {
    return Problem{ProblemKind::Unavailable, "the log does not say what the thread waits for", ""};
  }

  JavaStack stack(StackDetail detail) const override {
    JavaStack stack = stack_;
    if (!detail.nativeFrames) stack.nativeFrames.clear();
    return stack;
  }

 private:
  backend::ThreadFacts facts_;
  JavaStack stack_;
};

}  // namespace jdump::spi
