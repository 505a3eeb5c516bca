add_library(jdump_command STATIC support/command.cpp)
target_include_directories(jdump_command PUBLIC ${PROJECT_SOURCE_DIR})
