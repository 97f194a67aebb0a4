# Treeline beside other serializers. bench/compare builds this; the library's own build does not.
# A peer whose library is not installed is left out.
cmake_minimum_required(VERSION 3.21)
project(treeline_peers LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-g1) # Lines for perf. Full debug information takes minutes to compile here.

set(TREELINE_BENCH ON)
add_subdirectory(../.. treeline EXCLUDE_FROM_ALL)

find_package(Threads REQUIRED)
add_executable(measure measure.cpp handwritten.cpp libcbor.cpp treeline.cpp)
target_compile_options(measure PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Werror)
target_include_directories(measure SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(measure PRIVATE
    town_world bench_frames bench_probe treeline_dep::cbor Threads::Threads)

find_program(FLATC flatc)
find_path(FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h)
if(FLATC AND FLATBUFFERS_INCLUDE)
    add_custom_command(OUTPUT town_generated.h DEPENDS town.fbs
        COMMAND ${FLATC} --cpp -o ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/town.fbs)
    target_sources(measure PRIVATE flatbuffers.cpp town_generated.h)
    target_include_directories(measure SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE})
endif()

find_package(Protobuf QUIET)
if(Protobuf_FOUND AND Protobuf_PROTOC_EXECUTABLE)
    protobuf_generate_cpp(generated_source generated_header town.proto)
    set_source_files_properties(${generated_source} PROPERTIES COMPILE_OPTIONS -w)
    target_sources(measure PRIVATE protobuf.cpp ${generated_source} ${generated_header})
    target_link_libraries(measure PRIVATE protobuf::libprotobuf)
endif()

find_package(cereal QUIET)
if(cereal_FOUND)
    target_sources(measure PRIVATE cereal.cpp)
    target_link_libraries(measure PRIVATE cereal::cereal)
endif()

find_package(simdjson QUIET)
if(simdjson_FOUND)
    # On Demand picks its vector instructions when it is compiled.
    set_source_files_properties(simdjson.cpp PROPERTIES COMPILE_OPTIONS -march=native)
    target_sources(measure PRIVATE simdjson.cpp)
    target_link_libraries(measure PRIVATE simdjson::simdjson)
endif()
