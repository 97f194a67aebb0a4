find_package(Iconv REQUIRED)
add_compile_definitions(_XOPEN_SOURCE=700 _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64)

# The text form stands alone, so that a fuzzer can link it. A shared library would hide src/base.
treeline_sources(text_sources support/*.c text/*.c)
add_library(treeline_text STATIC ${text_sources})
target_include_directories(treeline_text PUBLIC . ..)
target_link_libraries(treeline_text
    PUBLIC treeline::static PRIVATE treeline_dep::yajl Iconv::Iconv m)

treeline_sources(tool_sources main.c shell/*.c commands/*.c diff/*.c)
add_executable(treeline_tool ${tool_sources})
set_target_properties(treeline_tool PROPERTIES OUTPUT_NAME treeline)
if(WIN32)
    enable_language(RC)
    target_sources(treeline_tool PRIVATE treeline.rc)
endif()
target_link_libraries(treeline_tool PRIVATE treeline_text)
