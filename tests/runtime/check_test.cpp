// What `check` finds in host code. A finding shows its source line, so tests match the comment on that line.
#include <sys/mman.h>

#include <csignal>
#include <cstring>
#include <vector>

#include "fresh_process.hpp"
#include "ptx_program.hpp"

namespace {

const std::string kAllClear = "simt: check found no faults\n";

using testing::AllOf;
using testing::ContainsRegex;
using testing::Eq;
using testing::HasSubstr;
using testing::KilledBySignal;
using testing::Not;

class Check : public FreshProcess {
protected:
    Check() { setenv("SIMT_MODE", "check", 1); }
    ~Check() override { unsetenv("SIMT_MODE"); }
};

void free_twice_and_read_the_error() {
    int* values = device_ints(1);
    cudaFree(values);
    cudaFree(values);  // the second free
    cudaGetLastError();
}

TEST_F(Check, ReportsABadFreeEvenIfItsErrorIsRead) {
    EXPECT_PRINTS(AllOf(HasSubstr("[api-misuse]"), HasSubstr("// the second free"),
                        ContainsRegex("made at ptx_program.hpp:[0-9]+, freed at check_test.cpp:[0-9]+")),
                  free_twice_and_read_the_error());
    EXPECT_PRINTS(HasSubstr("not the start of its allocation"), cudaGetErrorName(cudaFree(device_ints(2) + 1)));
    EXPECT_PRINTS(HasSubstr("the host's own memory"), int host = 0; cudaGetErrorName(cudaFree(&host)));
}

TEST_F(Check, ReportsABadFillEvenIfItsErrorIsRead) {
    EXPECT_PRINTS(HasSubstr("cudaMemset did nothing: 5 bytes"), cudaMemset(device_ints(1), 0, 5), cudaGetLastError());
}

void copy_within_the_device(cudaMemcpyKind kind) {
    int* values = device_ints(2);
    cudaMemset(values, 1, sizeof(int));
    cudaMemcpy(values + 1, values, sizeof(int), kind);  // the copy
    std::printf("%x\n", first_of(values + 1));
    cudaFree(values);
}

TEST_F(Check, ReportsAWrongDirectionThatAGpuLetsPass) {
    EXPECT_PRINTS(AllOf(HasSubstr("its source is device memory"), HasSubstr("// the copy"), HasSubstr("1010101")),
                  copy_within_the_device(cudaMemcpyHostToDevice));
    EXPECT_PRINTS(HasSubstr("its destination is device memory"), copy_within_the_device(cudaMemcpyDeviceToHost));
    EXPECT_PRINTS(Eq("1010101\n" + kAllClear), copy_within_the_device(cudaMemcpyDeviceToDevice));
    EXPECT_PRINTS(Eq("1010101\n" + kAllClear), copy_within_the_device(cudaMemcpyDefault));
}

void leak() {
    void* memory = nullptr;
    for (int round = 1; round <= 3; ++round) cudaMalloc(&memory, 100 * round);  // the device leak
    cudaFree(memory);
    cudaMallocHost(&memory, 8);  // the pinned leak
}

TEST_F(Check, ReportsLeaksByLine) {
    EXPECT_PRINTS(ContainsRegex("300 bytes of device memory in 2 allocations[^\n]*leak.\n[^\n]*// the device leak.*"
                                "8 bytes of pinned memory in 1 allocation [^\n]*\n[^\n]*// the pinned leak"),
                  leak());
    EXPECT_PRINTS(Eq(""), setenv("SIMT_MODE", "run", 1), leak());
}

struct FreesAtTheEnd {
    ~FreesAtTheEnd() { cudaFree(memory); }
    void* memory = nullptr;
};

TEST_F(Check, CountsWhatAResetOrAStaticDestructorFreesAsFreed) {
    EXPECT_PRINTS(Eq(kAllClear), leak(), cudaDeviceReset());
    EXPECT_PRINTS(Eq(kAllClear), static FreesAtTheEnd holder; cudaMalloc(&holder.memory, 4));
}

void free_after_a_fault() {
    int* values = device_ints(1);
    LAUNCH(increment(), 1, nullptr, nullptr);
    cudaFree(values);
}

TEST_F(Check, ReportsNoLeakOnceAFaultHasMadeFreesFail) {
    EXPECT_PRINTS(AllOf(HasSubstr("[invalid-pointer]"), Not(HasSubstr("[leak]"))), free_after_a_fault());
}

void read_on_the_host() {
    std::printf("%d\n", device_ints(8)[5]);  // the read
}

void copy_on_the_host() {
    std::vector<int> host(1000);
    std::memcpy(host.data(), device_ints(host.size()), host.size() * sizeof(int));  // the memcpy
}

void print_on_the_host() {
    std::fprintf(stderr, "[%s]", reinterpret_cast<char*>(device_ints(1)));  // the printf
}

auto host_access_at(const char* line) { return AllOf(HasSubstr("[host-access]"), HasSubstr(line)); }

TEST_F(Check, ReportsHostCodeThatTouchesDeviceMemory) {
    const KilledBySignal crash(SIGSEGV);
    EXPECT_EXIT(read_on_the_host(), crash, AllOf(host_access_at("// the read"), HasSubstr("20 bytes into allocation")));
    EXPECT_EXIT(copy_on_the_host(), crash, host_access_at("// the memcpy"));
    EXPECT_EXIT(print_on_the_host(), crash, host_access_at("// the printf"));
    EXPECT_EXIT(std::free(device_ints(1)), crash, host_access_at("not free or delete"));
    EXPECT_EXIT((setenv("SIMT_MODE", "run", 1), read_on_the_host()), crash, Eq(""));
}

void use_freed_managed_memory() {
    char* managed = nullptr;
    cudaMallocManaged(&managed, 8 << 20);
    cudaFree(managed);
    managed[4 << 20] = 1;  // the stale write
}

TEST_F(Check, ReportsHostCodeThatCrashesOnFreedManagedMemory) {
    EXPECT_EXIT(use_freed_managed_memory(), KilledBySignal(SIGSEGV),
                AllOf(HasSubstr("[use-after-free]"), HasSubstr("// the stale write")));
}

void handle_crashes_on_a_small_stack() {
    static char stack[1 << 15];
    const stack_t alternate{.ss_sp = stack, .ss_size = sizeof stack};
    sigaltstack(&alternate, nullptr);
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { _exit(7); };
    action.sa_flags = SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
}

TEST_F(Check, LeavesTheSignalToTheProgram) {
    EXPECT_EXIT((handle_crashes_on_a_small_stack(), read_on_the_host()), testing::ExitedWithCode(7),
                host_access_at("// the read"));
    EXPECT_EXIT((device_ints(1), std::raise(SIGSEGV)), KilledBySignal(SIGSEGV), Eq(""));
    auto* const unwritable = static_cast<int*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    EXPECT_EXIT((device_ints(1), *unwritable = 1), KilledBySignal(SIGSEGV), Eq(""));
}

}  // namespace
