add_executable(check-stacks check_stacks.cpp bytecode_listing.cpp)
target_link_libraries(check-stacks PRIVATE jdump_api jdump_command fmt::fmt-header-only)

add_executable(measure measure.cpp)
target_link_libraries(measure PRIVATE fmt::fmt-header-only)
