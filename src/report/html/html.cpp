#include "report/html/html.hpp"

#include <string_view>

#include "report/html/data.hpp"

namespace simt::report {
namespace {

constexpr std::string_view kPlaceholder = "/* report */";
constexpr const char* kPage =
#include "page.inc"
    ;

}  // namespace

std::string to_html(const RunReport& report, const std::string& device_id) {
    std::string html = kPage;
    return html.replace(html.find(kPlaceholder), kPlaceholder.size(), page::data(report, device_id));
}

}  // namespace simt::report
