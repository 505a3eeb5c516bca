#pragma once

#include <ostream>

#include "analysis/diagnosis.h"

namespace jdump::report {

/// A label in the verdict's left column, and its text.
void writeRow(std::string_view label, std::string_view text, std::ostream& out);

/// "4 at Dao.load(Dao.java:12): reading from 127.0.0.1:5432, with no timeout".
std::string describe(const analysis::ThreadsAtPlace& group);

/// The rows that say where the busy threads are.
void writeActivity(const analysis::Activity& activity, std::ostream& out);

/// The rows of times and of the heap. `whole` adds what is not known, and why.
void writeHealth(const analysis::Diagnosis& diagnosis, bool whole, std::ostream& out);

}  // namespace jdump::report
