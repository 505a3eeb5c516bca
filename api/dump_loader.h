#pragma once

#include "api/input_search.h"
#include "model/backend.h"
#include "readers/elf/elf_core.h"
#include "runtime/heap/heap_source.h"

// From a dump's bytes to the model.
namespace jdump::api {

std::shared_ptr<backend::Dump> readDump(const Input& input, const OpenOptions& options);
/// The dump's image is then `core`.
std::shared_ptr<backend::Dump> readCore(const Input& input, std::unique_ptr<readers::Core> core,
                                        const runtime::TraceOptions& tracing);
runtime::TraceOptions tracingFor(const OpenOptions& options);

/// As readDump(), but for each dump of a log that has several. Their members are named "#1", "#2".
void readEachDump(const Input& input, const OpenOptions& options, const DumpVisitor& visit);

}  // namespace jdump::api
