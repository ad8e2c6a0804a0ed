find_package(nlohmann_json REQUIRED)

simt_layer(report
    SOURCES abort_notice.cpp access_advice.cpp bottleneck.cpp branch_advice.cpp conclusion.cpp diagnosis.cpp journal.cpp
            json.cpp kernel_filter.cpp kernel_trace.cpp limits.cpp perfetto.cpp progress_line.cpp recorder.cpp
            run_report.cpp settings.cpp suppressions.cpp terminal.cpp terminal_comparison.cpp terminal_profile.cpp
            terminal_text.cpp terminal_trace.cpp wording.cpp
    USES device support
    LIBRARIES nlohmann_json::nlohmann_json)

include(page/page.cmake)
