// Uses every documented name of the C++ API, as a program written against this release does.
#include <cassert>
#include <cstring>
#include <simt/simt.hpp>

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

template <class Type, class Value>
constexpr bool is(const Value&) { return std::is_same<Type, Value>::value; }

void buffers() {
    const int host[] = {4, 5, 6};
    simt::Buffer<int> none, zeroed(3), filled(3, 7), copied(host, 3), listed{1, 2, 3}, vector(std::vector<int>{8, 9});
    assert(none.empty() && zeroed.at(2) == 0 && filled.at(2) == 7 && copied.at(1) == 5 && vector.size() == 2);
    zeroed.assign({3, 2, 1});
    simt::launch({.block = 3}, add, listed.data(), 10);
    const simt::Buffer<int> moved = std::move(listed);
    assert((moved.to_vector() == std::vector<int>{11, 12, 13}) && moved.span().size() == 3);
    add<<<1, 3>>>(zeroed.data(), 1);
    simt::synchronize();
    assert(zeroed.at(0) == 4);
}

void counters() {
    simt::Buffer<float> values(64);
    const simt::LaunchConfig config{.grid = {1, 1, 1}, .block = dim3(32), .shared_bytes = 256, .trace = true,
                                    .allow_findings = false, .name = "strided", .check = true, .compare = false,
                                    .tolerance = {.ulps = 2, .relative = 1e-6, .absolute = 0.0}};
    const simt::Report report = simt::launch(config, [] __device__(simt::Span<float> all) {
        const simt::Span<volatile float> shared = simt::dynamic_shared<float>();
        const simt::Span<float> half = all.subspan(32).subspan(0, 32);
        shared[2 * threadIdx.x] = float(half.end() - half.begin()) + float(half.data() - all.data()) + half.empty();
        half[threadIdx.x] = shared[2 * threadIdx.x];
    }, values);
    assert(values.at(63) == 64 && report.kernel == "strided" && report.grid.volume() == 1 && report.block.x == 32);
    assert(32 * report.warp_instructions == report.thread_instructions + report.idle_lanes + report.absent_lanes);
    assert(report.branches.divergent <= report.branches.executed && report.divergent_selects == 0);
    assert(report.shared.store.requests == 1 && report.shared.store.wavefronts == 2 && report.shared.load.conflicts == 1);
    assert(report.global.store.requests == 1 && report.global.store.sectors == 4 && report.global.store.ideal_sectors == 4);
    assert(report.shared.atomic.requests == 0 && report.global.load.requests == 0 && report.global.atomic.requests == 0);
    const simt::LineCounters& line = report.lines.back();
    assert(!line.file.empty() && line.line > 0 && report.findings.empty());
    assert(report.comparison.verdict == simt::Verdict::NotCompared);
}

void errors() {
    simt::Buffer<int> values(31);
    const simt::Report report = simt::launch({.block = 32, .allow_findings = true}, add, values.data(), 1);
    assert(report.warp_instructions == simt::kNotCounted);
    const simt::Finding& finding = report.findings.at(0);
    assert(finding.kind == simt::FindingKind::OutOfBounds && !finding.message.empty() && finding.count == 1);
    assert(finding.kernel == "add" && !finding.ended_launch && finding.roles.back() == "launched here");
    const simt::SourceLocation& location = finding.locations.at(0);
    assert(!location.file.empty() && location.line == 6);
    try {
        simt::launch({.block = 32}, add, values.data(), 1);
        assert(false);
    } catch (const simt::Error& error) {
        assert(std::strlen(error.what()) > 0 && !error.findings().empty());
    }
}

void comparisons() {
    using simt::ElementType, simt::FindingKind, simt::Verdict;
    static_assert(Verdict::Identical < Verdict::WithinTolerance && Verdict::WithinTolerance < Verdict::OrderDependent &&
                  Verdict::OrderDependent < Verdict::NotCompared && Verdict::NotCompared < Verdict::Different);
    static_assert(simt::size_of(ElementType::BF16) == 2 && simt::is_floating(ElementType::F16) && !simt::is_floating(ElementType::S64));
    assert(std::string(simt::name_of(Verdict::OrderDependent)) == "order-dependent");
    assert(std::string(simt::name_of(ElementType::F64)) == "f64");
    [[maybe_unused]] const FindingKind kinds[] = {
        FindingKind::Misaligned, FindingKind::UseAfterFree, FindingKind::InvalidPointer, FindingKind::Uninitialized,
        FindingKind::Race, FindingKind::BarrierDivergence, FindingKind::WarpSync, FindingKind::Deadlock,
        FindingKind::ApiMisuse, FindingKind::HostAccess, FindingKind::Leak};

    const simt::Comparison c;
    assert(is<std::string>(c.gpu) && is<std::string>(c.reason) && is<std::string>(c.simulator_error) && is<std::string>(c.gpu_error));
    assert(is<std::uint64_t>(c.bytes_compared) && is<std::vector<simt::Difference>>(c.differences) && is<std::uint64_t>(c.differences_left_out));
    const simt::Difference d;
    assert(is<Verdict>(d.verdict) && is<std::string>(d.buffer) && is<std::uint64_t>(d.address) && is<std::uint64_t>(d.buffer_bytes));
    assert(is<ElementType>(d.type) && is<std::uint64_t>(d.count) && is<double>(d.worst_absolute) && is<double>(d.worst_relative));
    assert(is<double>(d.worst_ulps) && is<std::string>(d.reason) && is<simt::SourceLocation>(d.reason_location));
    assert(is<std::vector<std::uint64_t>>(d.map) && is<std::uint64_t>(d.map_cell_bytes) && is<std::uint64_t>(d.first.index));
    assert(is<std::uint64_t>(d.first.simulator_bits) && is<std::uint64_t>(d.first.gpu_bits) && is<std::string>(d.first.simulator));
    assert(is<std::string>(d.first.gpu) && is<std::optional<simt::Writer>>(d.first.writer));
    const simt::Writer w;
    assert(is<simt::Dim3>(w.block) && is<simt::Dim3>(w.thread) && is<simt::SourceLocation>(w.location));
}

int main() {
    [[maybe_unused]] const simt::Backend other = simt::Backend::Cuda;
    [[maybe_unused]] const bool has_gpu = simt::has_gpu();
    simt::use_backend(simt::Backend::Simulator);
    buffers();
    counters();
    errors();
    comparisons();
}
