# The release archive, whose command is one static file. It is made of the same objects as the other.
if(JDUMP_ZYDIS_SOURCE)
  file(GLOB sources ${JDUMP_ZYDIS_SOURCE}/src/*.c)
  add_library(zydis_static STATIC ${sources})
  target_include_directories(zydis_static PRIVATE ${JDUMP_ZYDIS_SOURCE}/include ${JDUMP_ZYDIS_SOURCE}/src)
  target_compile_definitions(zydis_static PRIVATE ZYDIS_STATIC_BUILD ZYCORE_STATIC_BUILD)
  set_target_properties(zydis_static PROPERTIES COMPILE_OPTIONS -w UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  set(Zydis_LIBRARY zydis_static)
else()
  find_library(Zydis_LIBRARY libZydis.a REQUIRED)
endif()
find_library(dw_LIBRARY libdw.a REQUIRED)
find_library(elf_LIBRARY libelf.a REQUIRED)

# Their targets would bring in shared libraries that none of the parts we use needs.
set(llvm_files $<TARGET_FILE:LLVMObject> $<TARGET_FILE:LLVMBinaryFormat> $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
add_executable(jdump-analyze-static ${PROJECT_SOURCE_DIR}/cli/main.cpp ${library_objects}
  $<TARGET_OBJECTS:jdump_watch> $<TARGET_OBJECTS:jdump_commands> $<TARGET_OBJECTS:jdump_cli>)
target_include_directories(jdump-analyze-static PRIVATE $<TARGET_PROPERTY:jdump_cli,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(jdump-analyze-static PRIVATE
  fmt::fmt-header-only ${llvm_files} ${Terminfo_LIBRARIES} Boost::program_options Threads::Threads ${Zydis_LIBRARY} ${dw_LIBRARY} ${elf_LIBRARY}
  ${ICU_LIBRARY} ${RE2_LIBRARY} ${PUGIXML_LIBRARY} ${ARCHIVE_LIBRARIES})
# With a plain -static, the first exception has all unwind tables sorted, which takes 3 ms.
target_link_options(jdump-analyze-static PRIVATE -static-pie -s)

set(name jdump-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(staging ${CMAKE_CURRENT_BINARY_DIR}/archive/${name})
set(in_archive COMPONENT archive EXCLUDE_FROM_ALL)
install(PROGRAMS $<TARGET_FILE:jdump-analyze-static> TYPE BIN RENAME jdump-analyze ${in_archive})
install_manuals(${in_archive})
install_notices("${linked_packages};libc6;libstdc++6;libdw-dev;libelf-dev;libzydis-dev;libzycore-dev" ${in_archive})
# Debian's notices refer to these.
foreach(licence Apache-2.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3)
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party ${in_archive})
endforeach()
add_custom_target(archive
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${staging}
  COMMAND ${CMAKE_COMMAND}
    --install ${PROJECT_BINARY_DIR} --component archive --prefix ${staging} > /dev/null
  COMMAND tar --create --gzip --owner 0 --group 0 --sort name --file ${PROJECT_BINARY_DIR}/${name}.tar.gz
    --directory ${staging}/.. ${name})
add_dependencies(archive jdump-analyze-static manual)
