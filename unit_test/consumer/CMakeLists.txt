# A user's project, built against an installed Sumac.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

find_package(Sumac 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Sumac::all_libs)
