#include "options/settings.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "support/failure.hpp"

namespace simt::report {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class SettingsTest : public testing::Test {
protected:
    void SetUp() override { TearDown(); }
    void TearDown() override {
        for (const options::Setting& setting : options::setting_table()) unsetenv(setting.variable);
    }
};

TEST_F(SettingsTest, AnEmptyVariableIsUnset) {
    setenv("SIMT_DEVICE", "", 1);
    setenv("SIMT_SEED", "", 1);
    const options::Settings settings = options::settings_from_environment();
    EXPECT_EQ(settings.device, "h100");
    EXPECT_EQ(settings.jobs, 0);
    EXPECT_EQ(settings.seed, std::nullopt);
}

TEST_F(SettingsTest, ReadsVariablesAndFixesPathsToTheCurrentFolder) {
    setenv("SIMT_DEVICE", "mine.json", 1);
    setenv("SIMT_BACKEND", "sim", 1);
    setenv("SIMT_JOBS", "3", 1);
    setenv("SIMT_SEED", "18446744073709551615", 1);
    setenv("SIMT_VECTOR_UNIT", "avx2", 1);
    setenv("SIMT_JSON", "out.%p.json", 1);
    const options::Settings settings = options::settings_from_environment();
    EXPECT_EQ(settings.device, std::filesystem::current_path() / "mine.json");
    EXPECT_EQ(settings.jobs, 3);
    EXPECT_EQ(settings.seed, ~u64{0});
    EXPECT_EQ(settings.vector_unit, "avx2");
    EXPECT_EQ(settings.json, std::filesystem::current_path() / "out.%p.json");
}

TEST_F(SettingsTest, ABadValueIsRefusedByItsVariablesName) {
    const std::pair<const char*, const char*> cases[] = {
        {"SIMT_JOBS", "-1"},     {"SIMT_JOBS", "2x"},         {"SIMT_JOBS", "4294967297"},
        {"SIMT_SEED", "1e3"},    {"SIMT_VECTOR_UNIT", "sse"}, {"SIMT_KERNEL", "(add"},
        {"SIMT_MODE", "record"}, {"SIMT_BACKEND", "metal"},   {"SIMT_MODE", "debug"}};
    for (const auto& [variable, value] : cases) {
        setenv(variable, value, 1);
        EXPECT_THAT(options::settings_from_environment, ThrowsMessage<Failure>(HasSubstr(variable))) << value;
        unsetenv(variable);
    }
}

TEST(AnalysisSwitch, TakesOnlyZeroOrOne) {
    const options::Setting flag = options::analysis_switch("stores", "--stores", "SIMT_STORES", "Count stores");
    options::Settings settings;
    options::apply(settings, flag, "0", flag.variable);
    EXPECT_THAT(settings.analyses, testing::IsEmpty());
    options::apply(settings, flag, "1", flag.variable);
    EXPECT_THAT(settings.analyses, testing::ElementsAre("stores"));
    EXPECT_THAT([&] { options::apply(settings, flag, "yes", flag.variable); },
                ThrowsMessage<Failure>(HasSubstr("SIMT_STORES: expected 0 or 1")));
}

TEST(WithProcessId, ReplacesEveryMark) { EXPECT_EQ(options::with_process_id("%p/a%%p.%q", 42), "42/a%42.%q"); }

}  // namespace
}  // namespace simt::report
