#include "javalib/loans.h"

#include "javalib/jdk/collection_entries.h"
#include "javalib/jdk/collections.h"
#include "spi/limits.h"

namespace jdump::javalib {

bool isWaiting(const Call& call) { return call.thread().state()->has(ThreadState::Waiting); }

std::vector<spi::Object> itemsOf(const spi::Object& collection) {
  const auto entries = firstEntries(collection, spi::limits::kListLength);
  if (!entries) return queuedItems(collection);
  std::vector<spi::Object> items;
  for (const CollectionEntry& entry : *entries) {
    if (entry.value != 0) items.emplace_back(collection.heap(), entry.value);
  }
  return items;
}

Loans::Loans(const spi::Object& poolObject, LendingPool described) : pool(std::move(described)) {
  pool.lentCount = 0;
  addPart(poolObject);
}

void Loans::setSize(std::int64_t size) {
  pool.size = size > 0 ? std::optional<std::uint64_t>(size) : std::nullopt;
}

void Loans::addPart(const spi::Object& part) {
  pool.parts.push_back(part.heap().describe(part.address()));
}

void Loans::addLent(const std::optional<spi::Object>& item) {
  ++*pool.lentCount;
  if (item) pool.lent.push_back(item->heap().describe(item->address()));
}

WaitSubject Loans::subject() const {
  std::string text =
      fmt::format("{} {} of {}", pool.itemNoun == "object" ? "an" : "a", pool.itemNoun,
                  pool.name ? fmt::format("\"{}\"", *pool.name)
                            : fmt::format("an unnamed {} pool", pool.library));
  if (pool.lentCount < pool.size)
    text += fmt::format(
        ", which has lent only {} of {}{}", *pool.lentCount, *pool.size,
        pool.failure ? ", and whose last attempt to make one threw " + *pool.failure : "");
  return {.kind = WaitSubject::Kind::Loan,
          .description = text,
          .object = pool.parts.front(),
          .pool = pool};
}

}  // namespace jdump::javalib
