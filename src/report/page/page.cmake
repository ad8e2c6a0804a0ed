# The --html page. Its markup, styles and scripts become one string literal, so that the library needs no files beside it.
set(page_styles theme layout findings kernel source figures warp comparison profile)
set(page_scripts dom words highlight sources measures drawing banks sectors branch listing line warp kernel findings
                 comparison charts profile launches main)
list(TRANSFORM page_styles REPLACE ".+" "page/styles/\\0.css")
list(TRANSFORM page_scripts REPLACE ".+" "page/scripts/\\0.js")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html ${page_styles} ${page_scripts})

file(READ page/page.html page_text)
foreach(part IN ITEMS styles scripts)
    set(joined "")
    foreach(path IN LISTS page_${part})
        file(READ ${path} text)
        string(APPEND joined "${text}\n")
    endforeach()
    string(REPLACE "/* ${part} */" "${joined}" page_text "${page_text}")
endforeach()
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page_text@)page\"\n" @ONLY)

target_sources(simt_report PRIVATE html.cpp page/comparisons.cpp page/data.cpp page/json_text.cpp page/source_lines.cpp
                                   page/profiles.cpp page/sources.cpp page/traces.cpp)
set_property(SOURCE html.cpp APPEND PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
