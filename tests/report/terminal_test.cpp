#include "report/terminal/terminal.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "toolchain/workspace.hpp"

namespace simt::report {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Terminal, ShowsEachLocationWithItsSourceText) {
    const toolchain::Workspace folder;
    const std::string file = folder.path() + "/a.cu";
    replace_file(file, "\xef\xbb\xbfout[i] = 1;\r\n\r\nfill<<<1, 2>>>(out);\r\n");
    Finding finding{FindingKind::OutOfBounds, "bad write\nthread 5", 3, {{file, 1}}, "fill", true};
    finding.relate({file, 3}, kLaunchRole);
    EXPECT_EQ(render_finding(finding, Style::Plain), file +
                                                         ":1: error: bad write [out-of-bounds]\n"
                                                         "    1 | out[i] = 1;\n"
                                                         "  in kernel fill\n"
                                                         "  thread 5\n"
                                                         "  this is one of 3 cases.\n" +
                                                         file +
                                                         ":3: note: launched here\n"
                                                         "    3 | fill<<<1, 2>>>(out);\n");
}

TEST(Terminal, NeedsNeitherALocationNorItsFile) {
    EXPECT_EQ(render_finding({FindingKind::ApiMisuse, "bad free"}, Style::Plain),
              "simt: warning: bad free [api-misuse]\n");
    EXPECT_EQ(render_finding({FindingKind::ApiMisuse, "bad free", 1, {{"/gone/a.cu", 9}}}, Style::Plain),
              "/gone/a.cu:9: warning: bad free [api-misuse]\n");
}

TEST(Terminal, OnlyItsOwnColoursReachTheTerminal) {
    const Finding finding{FindingKind::Deadlock, "a\x1b[2J", 1, {{"b\x1b[2J.cu", 1}}, "c\x1b[2J"};
    EXPECT_THAT(render_finding(finding, Style::Plain), Not(HasSubstr("\x1b")));
    EXPECT_THAT(render_finding(finding, Style::Colour), AllOf(HasSubstr("\x1b[1m"), Not(HasSubstr("\x1b[2J"))));
}

}  // namespace
}  // namespace simt::report
