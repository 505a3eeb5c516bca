cmake_minimum_required(VERSION 3.25)
project(jdump VERSION 0.3.0 LANGUAGES C CXX
  DESCRIPTION "Explains the core dump of a dead or hung JVM")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(BUILD_TESTING "Build the tests, scenarios and benchmarks, which need a JDK" ON)
option(CMAKE_UNITY_BUILD "Compile several files at a time, which is faster" ON)
# Most of the time for a small batch goes to the headers that each one has.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24 CACHE STRING "How many files to compile at a time; 0 for all")
option(JDUMP_STATIC "Also build the command as one static file, and the target \"archive\"" OFF)
set(JDUMP_ZYDIS_SOURCE "" CACHE PATH "For that, the source of Zydis, if there is no libZydis.a")
option(JDUMP_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${JDUMP_WERROR})
# The same objects make the command and the shared library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
# A bounds check that damage slips past should stop the program, not mislead it.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow)
# Tracing a heap counts bits for each shared object. Every x86-64 processor since 2008 can do that.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mpopcnt)
endif()
# A case or a member that a new kind of thing needs must not be forgotten in any build.
add_compile_options(-Werror=switch -Werror=missing-field-initializers)

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

jdump_layer(model)
jdump_layer(util USES model LIBRARIES ${ICU_LIBRARY} Threads::Threads)
jdump_layer(spi USES model util LIBRARIES jdump_llvm)
target_link_libraries(jdump_spi PUBLIC fmt::fmt-header-only)
jdump_layer(readers USES spi LIBRARIES jdump_llvm PkgConfig::LIBDW Zydis::Zydis ${ARCHIVE_LIBRARIES})
# libdw brings in <elf.h>, whose macros clash with the names in LLVM's headers.
set_source_files_properties(readers/unwind/cfi_unwinder.cpp readers/symbols/dwarf_file.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
jdump_layer(javalib USES spi)
jdump_layer(heap USES spi javalib)
jdump_layer(runtime USES spi javalib heap LIBRARIES Zydis::Zydis)
target_link_libraries(jdump_runtime PUBLIC ${RE2_LIBRARY})
jdump_layer(hotspot USES runtime)
jdump_layer(j9 USES runtime)
jdump_layer(hprof USES runtime)
jdump_layer(analysis USES model util LIBRARIES fmt::fmt-header-only ${RE2_LIBRARY})
jdump_layer(report USES model analysis LIBRARIES fmt::fmt-header-only ${ICU_LIBRARY} ${PUGIXML_LIBRARY})
jdump_embed(jdump_report report/html/page.css report/html/page.js)
jdump_layer(api USES readers runtime hotspot j9 hprof report)
jdump_layer(watch USES api readers report LIBRARIES jdump_llvm Threads::Threads)
jdump_layer(commands USES api report watch LIBRARIES jdump_llvm fmt::fmt-header-only Threads::Threads)
jdump_layer(cli USES commands LIBRARIES fmt::fmt-header-only Boost::program_options)
foreach(layer cli readers)
  target_compile_definitions(jdump_${layer} PRIVATE JDUMP_VERSION="${PROJECT_VERSION}")
endforeach()

add_executable(jdump-analyze cli/main.cpp)
target_link_libraries(jdump-analyze PRIVATE jdump_cli)
target_link_options(jdump-analyze PRIVATE -static-libstdc++ -static-libgcc)

add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(corpora)
  add_subdirectory(fuzz)
  add_subdirectory(test)
  add_subdirectory(bench)
  add_subdirectory(example)
endif()
