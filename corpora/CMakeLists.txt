find_package(Java 17 REQUIRED COMPONENTS Development)
get_filename_component(java_home ${Java_JAVAC_EXECUTABLE} REALPATH)
get_filename_component(java_home ${java_home}/../.. ABSOLUTE)
include(UseJava)

# One jar runs on every release.
set(CMAKE_JAVA_COMPILE_FLAGS --release 8 -g -encoding UTF-8 -Xlint:all,-options -Werror)
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.java)
add_jar(scenarios_jar SOURCES ${scenarios} OUTPUT_NAME scenarios)

# The scenarios that use libraries from Debian's packages, which only the tests need.
set(CMAKE_JAVA_INCLUDE_PATH junit4 junit-jupiter-api junit-jupiter-engine junit-platform-commons
  junit-platform-engine junit-platform-launcher apiguardian-api opentest4j testng jcommander jna
  guava log4j-api commons-pool2 h2 HikariCP slf4j-api slf4j-nop tomcat10-jdbc tomcat10-juli
  commons-pool commons-dbcp commons-dbcp2 commons-logging httpclient httpcore httpclient5 httpcore5
  httpcore5-h2 commons-codec caffeine netty-common netty-buffer netty-transport netty-resolver
  jetty9-util jetty9-io jetty9-http jetty9-server servlet-api zookeeper zookeeper-jute metrics-core
  snappy-java activemq-broker activemq-client geronimo-jms_1.1_spec hawtbuf
  geronimo-j2ee-management-1.1-spec jboss-threads jboss-logging wildfly-common wildfly-client-config
  xnio-api xnio-nio c3p0 rxjava reactive-streams metrics-jvm tomcat10-util jackson-core jackson-databind
  jackson-annotations postgresql)
list(TRANSFORM CMAKE_JAVA_INCLUDE_PATH REPLACE ".+" "/usr/share/java/\\0.jar")
list(APPEND CMAKE_JAVA_INCLUDE_PATH
  /usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar)
list(JOIN CMAKE_JAVA_INCLUDE_PATH "\n  " class_path)
file(CONFIGURE OUTPUT manifest.txt CONTENT "Class-Path: ${class_path}\n")
list(APPEND CMAKE_JAVA_INCLUDE_PATH /usr/share/java/tomcat10-servlet-api.jar)
list(APPEND CMAKE_JAVA_COMPILE_FLAGS -Xlint:-path,-classfile)
file(GLOB frameworks CONFIGURE_DEPENDS frameworks/*.java)
add_jar(frameworks_jar SOURCES ${frameworks} INCLUDE_JARS scenarios_jar OUTPUT_NAME frameworks
  MANIFEST ${CMAKE_CURRENT_BINARY_DIR}/manifest.txt)

add_library(scenarios MODULE natives.cpp)
add_library(faults MODULE faults.cpp)
add_library(blocks MODULE blocks.cpp)
add_library(misuses MODULE misuses.cpp)
add_library(separate_mappings MODULE separate_mappings.cpp)
add_library(shrink_when_mapped MODULE shrink_when_mapped.cpp)
add_library(hold_capture MODULE hold_capture.cpp)
add_library(c-tableless MODULE tableless_libc.cpp)
target_compile_options(c-tableless PRIVATE -fomit-frame-pointer -fno-exceptions -fno-asynchronous-unwind-tables)
# musl-core builds this itself. Here it is only for the linters.
add_executable(musl_program EXCLUDE_FROM_ALL musl_program.cpp)
target_compile_options(faults PRIVATE -g -O2 -fomit-frame-pointer)
# Its unwind tables are only in .debug_frame, and all its segments begin on the file's first page.
add_library(small_library MODULE small_library.cpp)
target_compile_options(small_library PRIVATE
  -g -O2 -fomit-frame-pointer -fno-exceptions -fno-asynchronous-unwind-tables)
target_link_options(small_library PRIVATE -fuse-ld=lld)
foreach(library scenarios faults blocks misuses small_library)
  target_include_directories(${library} SYSTEM PRIVATE ${java_home}/include ${java_home}/include/linux)
endforeach()

# For the emulated machine of on-aarch64.
foreach(pair scenarios:natives faults:faults blocks:blocks misuses:misuses)
  string(REPLACE ":" ";" pair ${pair})
  list(POP_FRONT pair library source)
  add_custom_command(OUTPUT aarch64/lib${library}.so DEPENDS ${source}.cpp
    COMMAND aarch64-linux-gnu-g++ -std=c++20 -g -O2 -fomit-frame-pointer -mbranch-protection=standard
      -shared -fPIC -I${java_home}/include -I${java_home}/include/linux
      ${CMAKE_CURRENT_SOURCE_DIR}/${source}.cpp -o aarch64/lib${library}.so)
endforeach()
add_custom_target(aarch64_libraries ALL DEPENDS aarch64/libscenarios.so aarch64/libfaults.so
  aarch64/libblocks.so aarch64/libmisuses.so)

add_custom_target(corpora)
add_dependencies(corpora scenarios_jar scenarios faults blocks misuses separate_mappings shrink_when_mapped hold_capture
  small_library c-tableless)
