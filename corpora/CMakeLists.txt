find_package(Java 17 REQUIRED COMPONENTS Development)
get_filename_component(java_home ${Java_JAVAC_EXECUTABLE} REALPATH)
get_filename_component(java_home ${java_home}/../.. ABSOLUTE)
include(UseJava)

# One jar runs on every release.
set(CMAKE_JAVA_COMPILE_FLAGS --release 8 -g -encoding UTF-8 -Xlint:all,-options -Werror)
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.java)
add_jar(scenarios_jar SOURCES ${scenarios} OUTPUT_NAME scenarios)

add_library(scenarios MODULE natives.cpp)
target_include_directories(scenarios SYSTEM PRIVATE ${java_home}/include ${java_home}/include/linux)

add_custom_target(corpora)
add_dependencies(corpora scenarios_jar scenarios)
