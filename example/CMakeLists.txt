cmake_minimum_required(VERSION 3.20)
project(thread-states CXX)

if(NOT TARGET jdump::jdump)
  find_package(jdump 0.1 REQUIRED)
endif()

add_executable(thread-states thread_states.cpp)
target_link_libraries(thread-states PRIVATE jdump::jdump)
