// What one block computes: divergence, barriers, collectives, calls, faults and printf. Every case runs in every mode.
#include <gmock/gmock.h>

#include "support/engine_fixture.hpp"

namespace simt::test {
namespace {

using engine::Fault;
using testing::ElementsAre;

struct Case {
    const char* name;
    u32 threads;
    std::string body;  ///< It leaves each thread's result in %r0.
    u32 (*expected)(u32 thread);
    std::string declarations;
};

template <class Row>
std::string name_of(const testing::TestParamInfo<Row>& info) {
    return info.param.name;
}

void PrintTo(const Case& each, std::ostream* out) { *out << each.name; }  // NOLINT(readability-identifier-naming)

class Results : public testing::TestWithParam<Case> {};

TEST_P(Results, AreRightInEveryMode) {
    const Case& each = GetParam();
    std::vector<u32> expected;
    for (u32 thread = 0; thread < each.threads; ++thread) expected.push_back(each.expected(thread));
    const std::string ptx =
        kernel_ptx(each.body + "\nmad.wide.u32 %d31, %t, 4, %a; st.global.u32 [%d31], %r0;", each.declarations);
    for (const Mode& mode : all_modes()) {
        Gpu gpu;
        const Address out = gpu.allocate(each.threads * sizeof(u32));
        // The second block reuses the first one's warps, and overwrites its results.
        const engine::LaunchResult result = gpu.run(gpu.launch(gpu.compile(ptx, mode), {2}, {each.threads}, {out}));
        EXPECT_FALSE(result.fault) << mode.name();
        EXPECT_EQ(gpu.read(out), expected) << mode.name();
    }
}

const Case kDivergence[] = {
    {"EachSideOfABranchRunsWithItsOwnLanes", 32, R"(
        setp.lt.u32 %p0, %t, 5; @%p0 bra LOW;
        activemask.b32 %r0; bra END;
        LOW: activemask.b32 %r0;
        END:)",
     [](u32 t) { return t < 5 ? 0x1fU : ~0x1fU; }},
    {"LanesReconvergeAfterNestedBranches", 32, R"(
        setp.lt.u32 %p0, %t, 16; @%p0 bra END;
        setp.lt.u32 %p1, %t, 20; @%p1 bra INNER;
        add.u32 %r1, %r1, 1;
        INNER: activemask.b32 %r2;
        END: activemask.b32 %r0; xor.b32 %r0, %r0, %r2;)",
     [](u32 t) { return t < 16 ? ~0U : 0xffffU; }},
    {"LanesLeaveALoopOneByOneAndReconvergeAfterIt", 32, R"(
        LOOP: activemask.b32 %r2; popc.b32 %r2, %r2; add.u32 %r0, %r0, %r2;
        add.u32 %r1, %r1, 1; setp.le.u32 %p0, %r1, %t; @%p0 bra LOOP;
        activemask.b32 %r2; popc.b32 %r2, %r2; mad.lo.u32 %r0, %r2, 1000, %r0;)",
     [](u32 t) { return 32000 + (t + 1) * (64 - t) / 2; }},
    {"AnEarlyReturnDoesNotKeepALoopFromReconverging", 32, R"(
        LOOP: setp.eq.u32 %p1, %t, 31; @%p1 ret;
        add.u32 %r1, %r1, 1; setp.le.u32 %p0, %r1, %t; @%p0 bra LOOP;
        activemask.b32 %r0;)",
     [](u32 t) { return t == 31 ? 0 : 0x7fffffffU; }},
    {"APartialWarpHasOnlyItsOwnLanes", 37, "activemask.b32 %r0;", [](u32 t) { return t < 32 ? ~0U : 0x1fU; }},
    {"AGuardKeepsTheOldValueInTheOtherLanes", 32, "mov.u32 %r0, 7; setp.lt.u32 %p0, %t, 9; @!%p0 add.u32 %r0, %t, 100;",
     [](u32 t) { return t < 9 ? 7 : t + 100; }},
    {"AnIndexedBranchSendsEachLaneToItsTarget", 32, R"(
        rem.u32 %r1, %t, 3;
        TABLE: .branchtargets A, B, C;
        brx.idx %r1, TABLE;
        A: mov.u32 %r0, 10; bra END;
        B: mov.u32 %r0, 20; bra END;
        C: mov.u32 %r0, 30;
        END: activemask.b32 %r2; add.u32 %r0, %r0, %r2;)",
     [](u32 t) { return 10 * (t % 3 + 1) - 1; }},
};
INSTANTIATE_TEST_SUITE_P(Divergence, Results, testing::ValuesIn(kDivergence), name_of<Case>);

const std::string kOwnCell = ".shared .align 4 .b8 cells[512]; mov.u32 %r8, cells; mad.lo.u32 %r9, %t, 4, %r8;";

const Case kStores[] = {
    // The lower half-warp is partly active, and the upper one takes the fast path for consecutive addresses.
    {"TheHighestLaneWinsAStoreToOneAddress", 64, kOwnCell + R"(
        and.b32 %r1, %t, 47; mad.lo.u32 %r1, %r1, 4, %r8; and.b32 %r2, %t, 31; setp.ne.u32 %p0, %r2, 0;
        @%p0 st.shared.u32 [%r1], %t; ld.shared.u32 %r0, [%r1];)",
     [](u32 t) { return t | 16; }},
};
INSTANTIATE_TEST_SUITE_P(Stores, Results, testing::ValuesIn(kStores), name_of<Case>);

const Case kBarriers[] = {
    {"SyncthreadsOrdersTheWarps", 96, kOwnCell + R"(
        st.shared.u32 [%r9], %t; bar.sync 0;
        sub.u32 %r1, 95, %t; mad.lo.u32 %r1, %r1, 4, %r8; ld.shared.u32 %r0, [%r1];)",
     [](u32 t) { return 95 - t; }},
    {"ThreadsThatHaveExitedAreNotWaitedFor", 96, "setp.ge.u32 %p0, %t, 40; @%p0 exit; bar.sync 0; mov.u32 %r0, 1;",
     [](u32 t) { return t < 40 ? 1U : 0; }},
    {"LanesMayArriveAtDifferentInstructions", 64, kOwnCell + R"(
        and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0; xor.b32 %r2, %t, 33; mad.lo.u32 %r2, %r2, 4, %r8; @%p0 bra EVEN;
        st.shared.u32 [%r9], %t; barrier.sync 0; ld.shared.u32 %r0, [%r2]; bra END;
        EVEN: st.shared.u32 [%r9], %t; barrier.sync 0; ld.shared.u32 %r0, [%r2];
        END:)",
     [](u32 t) { return t ^ 33; }},
    {"AReductionCountsTheVotesOfTheWholeBlock", 70, R"(
        setp.lt.u32 %p0, %t, 41; bar.red.popc.u32 %r0, 0, %p0;
        bar.red.and.pred %p1, 0, %p0; @%p1 add.u32 %r0, %r0, 100;
        bar.red.or.pred %p2, 0, %p0; @%p2 add.u32 %r0, %r0, 1000;)",
     [](u32) { return 1041U; }},
    {"ANamedBarrierPairsAConsumerWithAProducerThatDoesNotWait", 96, kOwnCell + R"(
        setp.lt.u32 %p0, %t, 32; @%p0 bra CONSUME;
        setp.lt.u32 %p0, %t, 64; @%p0 bra END;
        st.shared.u32 [%r9], %t; bar.arrive 3, 64; bra END;
        CONSUME: bar.sync 3, 64; ld.shared.u32 %r0, [%r9+256];
        END:)",
     [](u32 t) { return t < 32 ? t + 64 : 0; }},
    {"EachBlockStartsWithZeroedSharedMemory", 32, kOwnCell + "atom.shared.add.u32 %r0, [%r8], 1;",
     [](u32 t) { return t; }},
};
INSTANTIATE_TEST_SUITE_P(Barriers, Results, testing::ValuesIn(kBarriers), name_of<Case>);

const Case kCollectives[] = {
    {"AButterflySumsTheWarp", 64, R"(
        mov.u32 %r0, %t; mov.u32 %r1, 16;
        LOOP: shfl.sync.bfly.b32 %r2, %r0, %r1, 31, -1; add.u32 %r0, %r0, %r2;
        shr.u32 %r1, %r1, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra LOOP;)",
     [](u32 t) { return t < 32 ? 496U : 1520U; }},
    {"LanesMeetAtAShuffleFromBothSidesOfABranch", 32, R"(
        setp.lt.u32 %p0, %t, 16; @%p0 bra LOW;
        add.u32 %r1, %t, 200; shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1; bra END;
        LOW: add.u32 %r2, %t, 100; shfl.sync.bfly.b32 %r0, %r2, 16, 31, -1;
        END:)",
     [](u32 t) { return t < 16 ? t + 216 : t + 84; }},
    {"EachMemberMaskIsAGroupOfItsOwn", 32, R"(
        and.b32 %r1, %t, 24; shl.b32 %r1, 0xff, %r1; redux.sync.max.u32 %r0, %t, %r1;)",
     [](u32 t) { return t | 7; }},
    {"AVoteDoesNotWaitForLanesThatExit", 32, R"(
        setp.lt.u32 %p0, %t, 8; @%p0 bra VOTE; exit;
        VOTE: vote.sync.ballot.b32 %r0, %p0, -1;)",
     [](u32 t) { return t < 8 ? 0xffU : 0; }},
};
INSTANTIATE_TEST_SUITE_P(Collectives, Results, testing::ValuesIn(kCollectives), name_of<Case>);

// It keeps its argument in local memory across the recursive call.
const std::string kTriangle = R"(
    .func (.reg .b32 sum) triangle(.reg .b32 n) {
        .local .b32 saved; .reg .b32 less; .reg .pred done;
        st.local.u32 [saved], n; mov.u32 sum, 0; setp.eq.u32 done, n, 0; @done ret;
        sub.u32 less, n, 1; call (sum), triangle, (less);
        ld.local.u32 less, [saved]; add.u32 sum, sum, less; ret;
    })";
const std::string kTwice = ".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; ret; }";
const std::string kCallThroughD0 =
    "SIGNATURE: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%r0), %d0, (%t), SIGNATURE;";

const Case kCalls[] = {
    {"EachLaneRecursesToItsOwnDepth", 40, "call (%r0), triangle, (%t);", [](u32 t) { return t * (t + 1) / 2; },
     kTriangle},
    {"LanesCallDifferentFunctionsThroughAPointerAndReconverge", 32,
     "mov.u64 %d0, twice; setp.lt.u32 %p0, %t, 10; @%p0 mov.u64 %d0, triangle;" + kCallThroughD0 +
         "activemask.b32 %r1; add.u32 %r0, %r0, %r1;",
     [](u32 t) { return (t < 10 ? t * (t + 1) / 2 : 2 * t) - 1; }, kTriangle + kTwice},
    {"AGuardedCallSkipsTheOtherLanes", 32, "mov.u32 %r0, 1; setp.gt.u32 %p0, %t, 20; @%p0 call (%r0), twice, (%t);",
     [](u32 t) { return t > 20 ? 2 * t : 1; }, kTwice},
    {"ALaneMayExitInsideAFunction", 32, "call quit, (%t); activemask.b32 %r0;", [](u32 t) { return t < 4 ? 15U : 0; },
     ".func quit(.reg .b32 x) { .reg .pred p; setp.ge.u32 p, x, 4; @p exit; ret; }"},
};
INSTANTIATE_TEST_SUITE_P(Calls, Results, testing::ValuesIn(kCalls), name_of<Case>);

struct FaultCase {
    const char* name;
    std::string body;  ///< %p0 is true in thread 37 alone, and %a points to 256 bytes.
    Fault::Kind kind;
    std::string declarations;
};

void PrintTo(const FaultCase& each, std::ostream* out) { *out << each.name; }  // NOLINT(readability-identifier-naming)

class Faults : public testing::TestWithParam<FaultCase> {};

TEST_P(Faults, NameTheKindAndTheThread) {
    const FaultCase& each = GetParam();
    const std::string ptx = kernel_ptx("setp.eq.u32 %p0, %t, 37;" + each.body, each.declarations);
    for (const Mode& mode : all_modes()) {
        Gpu gpu;
        const auto fault = gpu.run(gpu.launch(gpu.compile(ptx, mode), {3}, {64}, {gpu.allocate(256)})).fault;
        ASSERT_TRUE(fault) << mode.name();
        EXPECT_EQ(fault->kind, each.kind) << mode.name();
        EXPECT_EQ(fault->block, 0) << mode.name();
        EXPECT_EQ(fault->thread, 37) << mode.name();
    }
}

// Warp 0 runs each access first, so that warp 1 reaches it in JIT code.
const FaultCase kFaults[] = {
    {"NullPointer", "selp.b64 %d0, 0, %a, %p0; ld.global.u32 %r0, [%d0];", Fault::Kind::Unmapped},
    {"FarBeyondSharedMemory", kOwnCell + "selp.b32 %r1, 90000, %r9, %p0; st.shared.u32 [%r1], 1;",
     Fault::Kind::Unmapped},
    {"Misaligned", "selp.b64 %d0, 2, 0, %p0; add.u64 %d0, %d0, %a; ld.global.u32 %r0, [%d0];", Fault::Kind::Misaligned},
    {"StoreToConstantMemory", "cvta.const.u64 %d0, table; selp.b64 %d0, %d0, %a, %p0; st.u32 [%d0], 1;",
     Fault::Kind::WrongSpace, ".const .b32 table;"},
    {"AtomicOnLocalMemory", ".local .b32 own; cvta.local.u64 %d0, own; @%p0 atom.add.u32 %r0, [%d0], 1;",
     Fault::Kind::WrongSpace},
    {"Trap", "@%p0 trap;", Fault::Kind::Trap},
    {"BarrierSixteen", "add.u32 %r0, %blk, 16; @%p0 bar.sync %r0;", Fault::Kind::BadBarrier},
    {"BranchIndexOutsideItsTable",
     "selp.b32 %r0, 1, 0, %p0; TABLE: .branchtargets END; brx.idx %r0, TABLE; END:", Fault::Kind::BadTarget},
    {"CallThroughABadPointer", "mov.u64 %d0, twice; @%p0 mov.u64 %d0, 8;" + kCallThroughD0, Fault::Kind::BadTarget,
     kTwice},
    {"EndlessRecursion", "selp.b32 %r1, -1, 0, %p0; call (%r0), triangle, (%r1);", Fault::Kind::StackOverflow,
     kTriangle},
    {"FreeOfMemoryThatMallocDidNotGive", "@%p0 call free, (%a);", Fault::Kind::BadFree,
     ".extern .func free(.param .b64 pointer);"},
};
INSTANTIATE_TEST_SUITE_P(Kernels, Faults, testing::ValuesIn(kFaults), name_of<FaultCase>);

TEST(SmallOverruns, AreCountedAndTheLaunchGoesOn) {
    for (const Mode& mode : all_modes()) {
        Gpu gpu;
        const Address array = gpu.allocate(61 * sizeof(u32));
        const Address done = gpu.allocate(sizeof(u32));
        const engine::LaunchResult result =
            gpu.run("mad.wide.u32 %d0, %t, 4, %a; st.global.u32 [%d0], 1; red.global.add.u32 [%b], 1;", {2}, {64},
                    {array, done}, mode);
        EXPECT_FALSE(result.fault);
        EXPECT_THAT(gpu.read(done), ElementsAre(128));
        ASSERT_EQ(result.out_of_bounds.size(), 1) << mode.name();
        const Fault& first = result.out_of_bounds[0];
        EXPECT_EQ(std::tuple(first.block, first.thread, first.address, first.count), std::tuple(0, 61, array + 244, 6));
    }
}

TEST(Backtraces, ListTheInstructionAndThenItsCallers) {
    Gpu gpu;
    const auto program =
        gpu.compile(kernel_ptx("call outer;", ".func inner() { trap; } .func outer() { call inner; }"));
    const auto fault = gpu.run(gpu.launch(program, {1}, {1})).fault;
    ASSERT_TRUE(fault);
    std::vector<std::string> functions;
    for (const engine::BacktraceEntry& entry : fault->backtrace) functions.push_back(entry.function->text->name);
    EXPECT_THAT(functions, ElementsAre("inner", "outer", "k"));
}

const std::string kPrintf = ".extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 arguments);";

Address upload_text(Gpu& gpu, const std::string& text) {
    return gpu.upload(std::vector(&text[0], &text[text.size()] + 1));
}

TEST(Printf, FormatsAsAGpuDoes) {
    Gpu gpu;
    const auto program = gpu.compile(kernel_ptx("call (%r0), vprintf, (%a, %b);", kPrintf));
    const auto print = [&](const std::string& format, const std::vector<u64>& arguments) {
        const auto result = gpu.run(gpu.launch(program, {1}, {1}, {upload_text(gpu, format), gpu.upload(arguments)}));
        return result.output.at(0).out;
    };
    // Arguments are packed at their natural alignment, so two ints share a word.
    EXPECT_EQ(print("%d %#x", {u64{255} << 32 | static_cast<u32>(-3)}), "-3 0xff");
    EXPECT_EQ(print("%c|%6.2f|%lld", {'z', std::bit_cast<u64>(2.5), u64{1} << 40}), "z|  2.50|1099511627776");
    EXPECT_EQ(print("%.3s %s 100%%", {upload_text(gpu, "abcdef"), 0}), "abc (null) 100%");
    EXPECT_EQ(print("%*d %y", {u64{7} << 32 | 4}), "   7 %y");
}

TEST(Printf, OutputIsInOrderOfBlockAndThreadWhateverRanFirst) {
    Gpu gpu({.seed = 5, .jobs = 2});
    const auto program = gpu.compile(kernel_ptx(R"(
        .local .align 8 .b32 arguments[2]; st.local.v2.u32 [arguments], {%blk, %t};
        cvta.local.u64 %d0, arguments; call (%r0), vprintf, (%a, %d0);)",
                                                kPrintf));
    std::string text;
    for (const auto& block : gpu.run(gpu.launch(program, {4}, {2}, {upload_text(gpu, "%d.%d ")})).output)
        text += block.out;
    EXPECT_EQ(text, "0.0 0.1 1.0 1.1 2.0 2.1 3.0 3.1 ");
}

TEST(Assert, PrintsCudasMessageAndEndsTheLaunch) {
    Gpu gpu;
    const auto program = gpu.compile(kernel_ptx(
        "setp.eq.u32 %p0, %t, 3; mov.u32 %r0, 12; mov.u64 %d0, 1; @%p0 call __assertfail, (%a, %b, %r0, %c, %d0);",
        ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);"));
    const engine::LaunchResult result = gpu.run(
        gpu.launch(program, {2}, {8}, {upload_text(gpu, "i < n"), upload_text(gpu, "a.cu"), upload_text(gpu, "f()")}));
    ASSERT_TRUE(result.fault);
    EXPECT_EQ(result.fault->kind, Fault::Kind::Assert);
    ASSERT_EQ(result.output.size(), 1);
    EXPECT_EQ(result.output[0].err, "a.cu:12: f(): block: [0,0,0], thread: [3,0,0] Assertion `i < n` failed.\n");
}

}  // namespace
}  // namespace simt::test
