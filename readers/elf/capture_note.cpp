#include "readers/elf/capture_note.h"

#include "spi/record.h"

namespace jdump::spi {

static void codeParts(Record& record, backend::SocketBacklog& backlog) {
  record(backlog.localPort, backlog.peerPort, backlog.unsent, backlog.unread);
}

static void codeParts(Record& record, readers::CaptureNote& note) {
  record(note.sinceLastRun, note.listeningPorts);
  if (!record.isAtEnd()) record(note.backlogs);
}

static void codeParts(Record& record, backend::ProcessCounts& counts) {
  record(counts.residentBytes, counts.fileBytes, counts.containerLimit, counts.threadLimit,
         counts.openFiles, counts.fileLimit);
}

}  // namespace jdump::spi

namespace jdump::readers {

std::optional<CaptureNote> CaptureNote::decode(elf::Bytes note) {
  return spi::probe([&] { return spi::Record(elf::asText(note), kNoteType).read<CaptureNote>(); });
}

std::string CaptureNote::encode() const { return spi::Record::encode(*this, kNoteType); }

std::optional<backend::ProcessCounts> CountsNote::decode(elf::Bytes note) {
  return spi::probe(
      [&] { return spi::Record(elf::asText(note), kNoteType).read<backend::ProcessCounts>(); });
}

std::string CountsNote::encode(const backend::ProcessCounts& counts) {
  return spi::Record::encode(counts, kNoteType);
}

}  // namespace jdump::readers
