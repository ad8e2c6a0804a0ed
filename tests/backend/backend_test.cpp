// Commands, and the order in which the simulator backend runs them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <future>
#include <random>

#include "backend/sim/simulator.hpp"
#include "ptx/index.hpp"

namespace simt::backend {
namespace {

using testing::ElementsAre;

/// "W 4096+64 R 8192+64": each access, with its address and the bytes that it spans.
std::string effects_of(const Command& command) {
    const MemoryEffects effects = command.memory_effects();
    std::string text = effects.runs_user_code ? "anything" : "";
    for (const MemoryAccess& each : effects.accesses) {
        text += fmt::format("{}{} {}+{}", text.empty() ? "" : " ", each.access == Access::Write ? 'W' : 'R',
                            each.place.address, each.bytes_spanned());
    }
    return text;
}

TEST(Command, SaysWhatItReadsAndWrites) {
    EXPECT_EQ(effects_of({Copy{{1000}, {2000}, {64}}}), "W 1000+64 R 2000+64");
    EXPECT_EQ(effects_of({Copy{{1000, 100, 500}, {2000, 10, 30}, {10, 3, 2}}}), "W 1000+710 R 2000+60");
    EXPECT_EQ(effects_of({Copy{{1000}, {2000}, {64, 0}}}), "");
    EXPECT_EQ(effects_of({Fill{{1000, 32}, {8, 4}}}), "W 1000+104");
    EXPECT_EQ(effects_of({Allocate{1000, 256}}), "W 1000+256");
    EXPECT_EQ(effects_of({Free{1000, 256}}), "W 1000+256");
    EXPECT_EQ(effects_of({Launch{}}), "anything");
    EXPECT_EQ(effects_of({HostCall{}}), "anything");
    EXPECT_EQ(effects_of({RecordEvent{}}), "");
    EXPECT_EQ(effects_of({WaitEvent{}}), "");
}

TEST(Command, ASpanThatOverflowsSaturates) {
    EXPECT_EQ((MemoryAccess{Access::Read, {0, u64{1} << 63}, {1, 3}}.bytes_spanned()), UINT64_MAX);
    EXPECT_EQ((MemoryAccess{Access::Read, {0, u64{1} << 63, u64{1} << 63}, {1, 2, 2}}.bytes_spanned()), UINT64_MAX);
}

constexpr const char* kPtx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry increment(.param .u64 word) {
    .reg .b32 %r;
    .reg .b64 %rd;
    ld.param.u64 %rd, [word];
    atom.global.add.u32 %r, [%rd], 1;
    ret;
})";

class Simulators : public testing::Test, public Listener {
protected:
    Simulators() : devices_(make_simulators(device::load("h100"), 2, {.jobs = 1}, *this)) {}

    void TearDown() override {
        open_gate();
        gpu().wait(WholeDevice{});
    }

    Backend& gpu(u32 ordinal = 0) { return *devices_[ordinal]; }
    std::shared_ptr<Stream> stream(StreamKind kind, u32 device = 0) { return gpu(device).create_stream(kind); }

    /// Holds up the stream until open_gate(). All host calls share one thread, so no other can run meanwhile.
    void close_gate(Stream& held) {
        gpu().submit(held, {HostCall{[](void* gate) { static_cast<std::future<void>*>(gate)->wait(); }, &gate_}});
    }
    void open_gate() {
        if (!std::exchange(is_open_, true)) opener_.set_value();
    }

    std::shared_ptr<SyncPoint> record(Stream& in, u32 device = 0) { return gpu(device).submit(in, {RecordEvent{}}); }

    u32* pinned_words(u64 count) {
        return static_cast<u32*>(pointer_at(*gpu().memory().allocate(MemoryKind::Pinned, 4 * count, nullptr, {})));
    }

    Command increment(const void* word, const std::string& name = "increment") {
        if (!module_) module_ = gpu().load_module(std::make_shared<ptx::Index>(kPtx), {});
        Launch launch{.kernel = module_->kernel("increment"), .name = name, .parameters = std::vector<std::byte>(8)};
        std::memcpy(launch.parameters.data(), &word, sizeof word);
        return {std::move(launch), HostLine(SourceLocation{"host.cu", 7})};
    }

    std::vector<std::string> log_;

private:
    void on_launch_finished(u32, const Launch& launch, const HostLine& line, LaunchOutcome outcome) override {
        const std::scoped_lock lock(log_mutex_);
        const char* const ending = outcome.skipped ? "skipped" : outcome.error == DeviceError::None ? "ran" : "faulted";
        log_.push_back(fmt::format("{} from line {} {}", launch.name, line.resolve()->line, ending));
    }
    void on_child_launch(u32, const Launch&, Launch&) override { ADD_FAILURE() << "no kernel here launches another"; }
    void on_host_call(u32, const HostCall& call) override { call.function(call.argument); }
    DeviceError on_library_call(u32, const LibraryCall&, const HostLine&) override { return DeviceError::None; }

    std::mutex log_mutex_;
    bool is_open_ = false;
    std::promise<void> opener_;
    std::future<void> gate_ = opener_.get_future();
    std::vector<std::unique_ptr<Backend>> devices_;
    std::shared_ptr<Module> module_;
};

TEST_F(Simulators, AStreamWaitsOnlyForTheStreamsThatCudaSaysItDoes) {
    const auto held = stream(StreamKind::Blocking);
    const auto legacy = stream(StreamKind::Legacy);
    close_gate(*held);
    EXPECT_TRUE(gpu().query(record(*stream(StreamKind::Blocking)).get()));
    EXPECT_FALSE(gpu().query(legacy.get()));
    EXPECT_TRUE(gpu().query(record(*stream(StreamKind::Blocking)).get())) << "a query must not order anything";

    const auto in_legacy = record(*legacy);
    const auto after_legacy = record(*stream(StreamKind::Blocking));
    EXPECT_FALSE(gpu().query(in_legacy.get()));
    EXPECT_FALSE(gpu().query(after_legacy.get()));
    EXPECT_TRUE(gpu().query(record(*stream(StreamKind::NonBlocking)).get()));
    EXPECT_TRUE(gpu(1).query(record(*stream(StreamKind::Legacy, 1), 1).get()));
    gpu(1).wait(WholeDevice{});

    open_gate();
    gpu().wait(after_legacy.get());
    EXPECT_TRUE(gpu().query(held.get()));
    EXPECT_LE(gpu().query(in_legacy.get()).value(), gpu().query(after_legacy.get()).value());
}

TEST_F(Simulators, AnAllocationOrdersNothing) {
    const auto legacy = stream(StreamKind::Legacy);
    close_gate(*stream(StreamKind::Blocking));
    EXPECT_EQ(gpu().submit(*legacy, {Allocate{4096, 4}}), nullptr);
    EXPECT_TRUE(gpu().query(record(*stream(StreamKind::Blocking)).get()));
}

TEST_F(Simulators, RandomCommandsRunExactlyWhenAllThatTheyWaitForHasRun) {
    // The model knows only whether each stream is held up, directly or not, by the gate in stream 0.
    struct ModelStream {
        std::shared_ptr<Stream> stream;
        StreamKind kind;
        u32 device;
        bool is_held = false;
    };
    constexpr u32 kRounds = 60;
    constexpr u32 kCommands = 24;
    std::mt19937 random(15);
    for (u32 round = 0; round < kRounds; ++round) {
        std::vector<ModelStream> streams;
        for (const u32 device : {0, 1}) {
            for (const StreamKind kind :
                 {StreamKind::NonBlocking, StreamKind::Blocking, StreamKind::Blocking, StreamKind::Legacy})
                streams.push_back({stream(kind, device), kind, device});
        }
        std::promise<void> opener;
        std::future<void> gate = opener.get_future();
        gpu().submit(*streams[0].stream,
                     {HostCall{[](void* each) { static_cast<std::future<void>*>(each)->wait(); }, &gate}});
        streams[0].is_held = true;

        std::vector<std::pair<std::shared_ptr<SyncPoint>, bool>> points;
        std::vector<u8> written(kCommands);
        std::vector<u8> expected(kCommands);
        for (u32 i = 0; i < kCommands; ++i) {
            ModelStream& target = streams[random() % streams.size()];
            Command command{Fill{{address_of(&written[i])}, {1}, 1}};
            if (!points.empty() && random() % 2 == 0) {
                const auto& [point, is_held] = points[random() % points.size()];
                command.after = {point};
                target.is_held |= is_held;
            }
            for (const ModelStream& other : streams) {
                const bool synchronise = other.device == target.device && other.kind != target.kind &&
                                         other.kind != StreamKind::NonBlocking &&
                                         target.kind != StreamKind::NonBlocking;
                target.is_held |= synchronise && other.is_held;
            }
            gpu(target.device).submit(*target.stream, std::move(command));
            points.emplace_back(record(*target.stream, target.device), target.is_held);
            expected[i] = target.is_held ? 0 : 1;
        }
        EXPECT_EQ(written, expected) << "round " << round;
        for (const auto& [point, is_held] : points) EXPECT_EQ(!gpu().query(point.get()), is_held) << "round " << round;

        opener.set_value();
        for (const u32 device : {0, 1}) gpu(device).wait(WholeDevice{});
        EXPECT_EQ(written, std::vector<u8>(kCommands, 1)) << "round " << round;
    }
}

TEST_F(Simulators, CommandsOfOneStreamRunInOrder) {
    const auto queue = stream(StreamKind::NonBlocking);
    u32* const words = pinned_words(3);
    close_gate(*queue);
    gpu().submit(*queue, {Fill{{address_of(words)}, {4}, 40, 4}});
    gpu().submit(*queue, increment(words));
    gpu().submit(*queue, {Copy{{address_of(words + 1)}, {address_of(words)}, {4}}});
    gpu().submit(*queue, {HostCall{[](void* word) { *static_cast<u32*>(word) *= 2; }, words + 1}});
    gpu().submit(*queue, increment(words + 1));
    open_gate();
    gpu().wait(queue.get());
    EXPECT_THAT(std::vector(words, words + 3), ElementsAre(41, 83, 0));
}

TEST_F(Simulators, AFillRepeatsItsPatternAndSkipsTheGapsBetweenRows) {
    const auto queue = stream(StreamKind::NonBlocking);
    u32* const words = pinned_words(6);
    gpu().submit(*queue, {Fill{{address_of(words), 12}, {8, 2}, 0xffff1234, 2}});
    gpu().wait(queue.get());
    EXPECT_THAT(std::vector(words, words + 6), ElementsAre(0x12341234, 0x12341234, 0, 0x12341234, 0x12341234, 0));
}

TEST_F(Simulators, AQueuedCopyKeepsMemoryThatIsFreedBeforeItRuns) {
    const auto queue = stream(StreamKind::NonBlocking);
    const Address source = *gpu().memory().allocate(MemoryKind::Device, 4 << 20, nullptr, {});
    u32 word = 0;
    gpu().submit(*queue, {Fill{{source}, {4}, 7, 4}});
    close_gate(*queue);
    gpu().submit(*queue, {Copy{{address_of(&word)}, {source}, {4}}});
    ASSERT_TRUE(gpu().memory().release(source, {}));
    open_gate();
    gpu().wait(queue.get());
    EXPECT_EQ(word, 7);
}

TEST_F(Simulators, AFaultSkipsLaterWorkOnItsDeviceExceptHostCalls) {
    const auto queue = stream(StreamKind::NonBlocking);
    u32* const words = pinned_words(3);
    gpu().submit(*queue, increment(nullptr, "first"));
    gpu().submit(*queue, increment(words, "second"));
    gpu().submit(*queue, {Fill{{address_of(words + 1)}, {4}, 1}});
    gpu().submit(*queue, {HostCall{[](void* word) { *static_cast<u32*>(word) = 5; }, words + 2}});
    gpu().wait(queue.get());
    EXPECT_THAT(std::vector(words, words + 3), ElementsAre(0, 0, 5));
    EXPECT_EQ(gpu().sticky_error(), DeviceError::IllegalAddress);
    EXPECT_EQ(gpu(1).sticky_error(), DeviceError::None);

    gpu().reset(ResetScope::StickyError);
    gpu().submit(*queue, increment(words, "third"));
    gpu().wait(queue.get());
    EXPECT_EQ(words[0], 1);
    EXPECT_THAT(log_, ElementsAre("first from line 7 faulted", "second from line 7 skipped", "third from line 7 ran"));
}

}  // namespace
}  // namespace simt::backend
