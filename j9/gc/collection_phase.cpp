#include "j9/gc/collection_phase.h"

#include <unordered_set>

#include "j9/vm/release_rules.h"

namespace jdump::j9 {

bool isCollecting(const Vm& vm) {
  const auto collector = vm.ddr.findMember("MM_GCExtensions::gcExclusiveAccessThreadId");
  return collector && collector->read(vm.field("gcExtensions")) != 0 &&
         vm.field("exclusiveAccessState") == vm.ddr.constant("J9_XACCESS_EXCLUSIVE");
}

// Each of the collector's threads notes the task that it works on. Their list is a ring.
bool isCompacting(const Vm& vm) {
  if (!isCollecting(vm)) return false;
  const Member task = vm.ddr.member("OMR_VMThread::vmState");
  const Member next = vm.ddr.member("OMR_VMThread::_linkNext");
  std::unordered_set<Address> seen;
  for (Address thread = vm.ddr.member("OMR_VM::_vmThreadList").read(vm.field("omrVM"));
       thread != 0 && seen.insert(thread).second; thread = next.read(thread)) {
    if (task.read(thread) == rules::kCompactionTask) return true;
  }
  return false;
}

}  // namespace jdump::j9
