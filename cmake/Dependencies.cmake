find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(RapidJSON REQUIRED)
find_package(zydis REQUIRED)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)

# These are linked statically: loading them would take longer than reading a core does.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED COMPONENTS program_options)
find_library(ICU_LIBRARY libicuuc.a REQUIRED)
find_library(RE2_LIBRARY libre2.a REQUIRED)
find_library(PUGIXML_LIBRARY libpugixml.a REQUIRED)

find_package(LLVM 14 REQUIRED CONFIG HINTS /usr/lib/llvm-14)
add_library(jdump_llvm INTERFACE)
target_include_directories(jdump_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(jdump_llvm INTERFACE LLVMObject)
add_link_options(LINKER:--as-needed,--gc-sections)
