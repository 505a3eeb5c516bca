#include "hotspot/vm/vm_description.h"

#include "hotspot/vm/perf_counters.h"
#include "javalib/jdk/launch.h"

namespace jdump::hotspot {
namespace {

std::string staticText(const Vm& vm, std::string_view name) {
  return vm.memory.cString(vm.tables.member(name).read());
}

std::string javaVersion(const Vm& vm) {
  if (vm.rules.feature() > 8) return staticText(vm, "Abstract_VM_Version::_s_vm_release");
  // JDK 8's VM has a version of its own, and names the JDK's as "... JRE (version) ...".
  const std::string info = staticText(vm, "Abstract_VM_Version::_s_internal_vm_info_string");
  const std::size_t begin = info.find("(1.");
  if (begin == std::string::npos) return staticText(vm, "Abstract_VM_Version::_s_vm_release");
  return info.substr(begin + 1, info.find(')', begin) - begin - 1);
}

std::string applicationOf(const Vm& vm) {
  return javalib::readApplication(
      vm.memory, vm.tables.member("Arguments::_java_command").read(),
      [&] { return PerfCounters(vm).text("java.property.java.class.path"); });
}

std::vector<std::string> options(const Vm& vm) {
  const Address array = vm.tables.member("Arguments::_jvm_args_array").read();
  std::vector<std::string> found;
  for (std::uint64_t left = vm.tables.member("Arguments::_num_jvm_args").read() & UINT16_MAX;
       left > 0; --left) {
    found.push_back(
        javalib::readOption(vm.memory, vm.memory.word(array + found.size() * kWordSize)));
  }
  return found;
}

}  // namespace

RuntimeDescription describeVm(const Vm& vm, const Collector& collector) {
  return {.vm = "hotspot",
          .displayName = "HotSpot",
          .version = vm.gaps.readDetail("the VM's version", [&] { return javaVersion(vm); }),
          .application =
              vm.gaps.readDetail("the application's name", [&] { return applicationOf(vm); }),
          .collector = std::string(collector.name()),
          .maxHeapBytes = vm.gaps.readDetail(
              "the heap's limit", [&] { return vm.flags.value("MaxHeapSize", kWordSize); }),
          .options = vm.gaps.readDetail("the VM's options", [&] { return options(vm); })
                         .value_or(std::vector<std::string>())};
}

}  // namespace jdump::hotspot
