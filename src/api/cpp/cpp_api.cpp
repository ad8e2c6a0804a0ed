// The parts of include/simt that are not templates.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "backend/gpu/gpu_backend.hpp"
#include "runtime/addresses.hpp"
#include "runtime/call_site.hpp"
#include "runtime/capture.hpp"
#include "runtime/launcher.hpp"
#include "runtime/process.hpp"
#include "runtime/thread_state.hpp"
#include "runtime/transfer.hpp"
#include "simt/simt.hpp"
#include "support/text.hpp"

namespace simt {
namespace {

using runtime::Context;
using runtime::Process;

// One call at a time, or lifting one thread's sticky error could hide that it made another's copy be skipped.
std::mutex call_mutex;

std::string summarise(const std::vector<Finding>& findings) {
    std::string text;
    for (const Finding& finding : findings) {
        if (!text.empty()) text += '\n';
        if (!finding.locations.empty() && !finding.locations[0].file.empty()) {
            text += fmt::format("{}:{}: ", finding.locations[0].file, finding.locations[0].line);
        }
        text += finding.message.substr(0, finding.message.find('\n'));
    }
    return text;
}

/// `simt check` reports these itself, and lets the program go on so that one run finds them all.
bool is_only_found_by_check(const Finding& finding) {
    const FindingKind kind = finding.kind;
    return !finding.ended_launch && (kind == FindingKind::Race || kind == FindingKind::Uninitialized ||
                                     kind == FindingKind::BarrierDivergence || kind == FindingKind::WarpSync);
}

/// Waits for the device and lifts its sticky error, which it returns.
cudaError_t settle(Context& context) {
    context.backend().synchronize();
    context.flush_output();
    const cudaError_t error = runtime::code_of(context.backend().sticky_error());
    if (error != cudaSuccess) {
        context.backend().clear_error();
        runtime::this_thread().last_error = cudaSuccess;
    }
    return error;
}

/// For what kernels launched with plain CUDA have done wrong.
void throw_if_faulted(Context& context) {
    const cudaError_t error = settle(context);
    std::vector<Finding> findings = context.take_findings();
    std::erase_if(findings, is_only_found_by_check);
    if (error == cudaSuccess && findings.empty()) return;
    const std::string message = findings.empty() ? runtime::error_string(error) : summarise(findings);
    throw Error("in an earlier launch: " + message, std::move(findings));
}

/// Runs `body(context)`, and turns the runtime's exceptions into Errors.
template <class Body>
auto call(Body body) {
    try {
        Context& context = Process::get().context();
        const std::lock_guard lock(call_mutex);
        try {
            context.check();
            return body(context);
        } catch (const runtime::CudaError&) {
            if (context.backend().sticky_error() != backend::DeviceError::None) throw_if_faulted(context);
            throw;
        }
    } catch (const runtime::CudaError& error) {
        throw Error(error.what());
    } catch (const Failure& failure) {
        Process::get().recorder().failure(failure.what());
        throw Error(failure.what());
    }
}

void copy_bytes(void* to, const void* from, u64 bytes, cudaMemcpyKind kind) {
    call([&](Context& context) {
        copy(context, {{runtime::address_of(to)}, {runtime::address_of(from)}, {bytes}, kind}, runtime::Form::Plain);
    });
}

HostLine calling_line() { return runtime::CallSite::capture().deferred(); }

/// Fresh memory is zero already, but the checks would take it for unwritten, and a Buffer promises zeros.
void mark_as_written(Context& context, Address address, u64 bytes) {
    if (!context.policy().tracks_writes()) return;
    const auto stream = context.backend().create_stream(backend::StreamKind::NonBlocking);
    context.backend().fill(*stream, {address}, 0, {bytes});
    context.backend().synchronize(*stream);
}

std::string lambda_name(const detail::Caller& caller) {
    const std::string_view path = caller.file;
    return fmt::format("{}@{}:{}", caller.function, path.substr(path.rfind('/') + 1), caller.line);
}

device::LaunchShape shape_of(const LaunchConfig& config, const std::string& kernel) {
    const auto narrow = [&](std::string_view field, std::string_view axis, Count count) {
        if (count.value < 0 || count.value > std::numeric_limits<u32>::max()) {
            throw runtime::Misuse(cudaErrorInvalidValue, fmt::format("{}{} is {}", field, axis, count.value), kernel);
        }
        return static_cast<u32>(count.value);
    };
    const auto dim3_of = [&](std::string_view field, const Shape& shape) {
        return Dim3{narrow(field, ".x", shape.x), narrow(field, ".y", shape.y), narrow(field, ".z", shape.z)};
    };
    return {dim3_of("grid", config.grid), dim3_of("block", config.block),
            narrow("shared_bytes", "", config.shared_bytes)};
}

Counters not_counted() {
    std::array<u64, sizeof(Counters) / sizeof(u64)> counters{};
    counters.fill(kNotCounted);
    return std::bit_cast<Counters>(counters);
}

void add_counters(Report& report, const TraceResult& trace) {
    static_cast<Counters&>(report) = trace.total;
    for (const TracedLine& line : trace.lines) report.lines.push_back(line.counters);
}

/// Launches and waits.
backend::LaunchOutcome run(Context& context, runtime::LaunchRequest request) {
    const auto outcome = std::make_shared<backend::LaunchOutcome>();
    request.on_finish = [outcome](const backend::LaunchOutcome& finished) { *outcome = finished; };
    submit(context, nullptr, launch_work(context, std::move(request)));
    context.backend().synchronize(*context.stream(cudaStreamLegacy).queue);
    context.flush_output();
    if (outcome->skipped || outcome->error == backend::DeviceError::None) {
        context.check();  // Another kernel's fault skips or stops this one.
        runtime::require(!outcome->skipped, cudaErrorContextIsDestroyed);
    } else {
        settle(context);
    }
    return std::move(*outcome);
}

}  // namespace

Error::Error(const std::string& message, std::vector<Finding> findings)
    : std::runtime_error(message), findings_(std::move(findings)) {
    std::fflush(stdout);  // If nothing catches this, abort() would drop what the program has printed.
}

Error::~Error() = default;

void synchronize() { call(throw_if_faulted); }

void use_backend(Backend backend) {
    const bool is_chosen = Process::choose_backend(backend);
    call([](Context& /*context*/) {});
    if (!is_chosen) throw Error("use_backend() must come before any other use of the device");
}

bool has_gpu() {
    try {
        return !backend::find_gpus().empty();
    } catch (const Failure&) {
        return false;
    }
}

namespace detail {

Report launch(const LaunchConfig& config, const Caller& caller, KernelKind kind, const void* stub, void** arguments) {
    return call([&](Context& context) {
        runtime::LoadedKernel kernel = runtime::program().kernel(context.backend(), stub);
        if (kind == KernelKind::Lambda) kernel.name = lambda_name(caller);
        if (!config.name.empty()) kernel.name = config.name;
        // A lambda has no cudaFuncSetAttribute with which to opt in to all the shared memory there is.
        const u32 most_shared = context.device().shared_bytes_per_block_opt_in;
        kernel.settings.max_dynamic_shared_bytes =
            most_shared - std::min(most_shared, kernel.limits().static_shared_bytes);

        const device::LaunchShape shape = shape_of(config, kernel.name);
        runtime::LaunchRequest request{
            .kernel = kernel,
            .shape = shape,
            .arguments = arguments,
            .hidden_parameters = kind == KernelKind::Lambda ? 1U : 0U,
            .compare = config.compare ? std::optional(config.tolerance) : std::nullopt,
        };
        if (config.trace) request.analyses.emplace_back("trace");
        if (config.check) request.analyses.emplace_back("check");
        request.host_line = [caller] { return SourceLocation{caller.file, caller.line}; };
        backend::LaunchOutcome outcome = run(context, std::move(request));

        if (!outcome.failure.empty()) throw Error(outcome.failure, std::move(outcome.findings));
        const bool ended = outcome.error != backend::DeviceError::None;
        if (ended && std::ranges::none_of(outcome.findings, &Finding::ended_launch)) {
            throw Error(
                fmt::format("kernel {}: {}", kernel.name, runtime::error_string(runtime::code_of(outcome.error))),
                std::move(outcome.findings));
        }
        const bool is_faulty =
            config.check ? !outcome.findings.empty() : !std::ranges::all_of(outcome.findings, is_only_found_by_check);
        if (ended || (is_faulty && !config.allow_findings)) {
            const std::string message = summarise(outcome.findings);
            throw Error(message, std::move(outcome.findings));
        }
        Report report{not_counted(), kernel.name, shape.grid, shape.block, std::move(outcome.findings)};
        if (const auto* trace = outcome.results.find<TraceResult>(); trace != nullptr && config.trace)
            add_counters(report, *trace);
        if (outcome.comparison) report.comparison = *outcome.comparison;
        return report;
    });
}

[[gnu::visibility("default")]] void begin_test() {
    try {
        synchronize();
    } catch (const Error&) {  // It is an earlier test's, and has been reported.
    }
    runtime::this_thread().last_error = cudaSuccess;
}

DeviceArray::DeviceArray(std::size_t count, std::size_t element_bytes) : count_(count), element_bytes_(element_bytes) {
    if (count == 0) return;
    call([&](Context& context) {
        u64 bytes = 0;
        const auto address =
            __builtin_mul_overflow(count, element_bytes, &bytes)
                ? std::nullopt
                : context.backend().allocate(backend::MemoryKind::Device, bytes, nullptr, calling_line());
        if (!address)
            throw Error(
                fmt::format("no memory for a Buffer of {} elements of {}", count, counted(element_bytes, "byte")));
        mark_as_written(context, *address, bytes);
        address_ = runtime::pointer_at(*address);
        device_ = static_cast<int>(context.ordinal());
        reset_count_ = context.reset_count();
    });
}

void DeviceArray::declare(ElementType type) {
    if (address_ != nullptr)
        call([&](Context& context) { context.backend().declare_elements(runtime::address_of(address_), type); });
}

DeviceArray::DeviceArray(DeviceArray&& other) noexcept
    : address_(std::exchange(other.address_, nullptr)),
      count_(std::exchange(other.count_, 0)),
      element_bytes_(other.element_bytes_),
      device_(other.device_),
      reset_count_(other.reset_count_) {}

DeviceArray& DeviceArray::operator=(DeviceArray&& other) noexcept {
    DeviceArray taken(std::move(other));
    std::swap(address_, taken.address_);
    std::swap(count_, taken.count_);
    std::swap(element_bytes_, taken.element_bytes_);
    std::swap(device_, taken.device_);
    std::swap(reset_count_, taken.reset_count_);
    return *this;
}

DeviceArray::~DeviceArray() {
    if (address_ == nullptr) return;
    try {
        Context& context = Process::get().context(device_);
        if (context.reset_count() != reset_count_) return;
        context.backend().synchronize();  // A kernel launched with plain CUDA may still use it.
        context.backend().release(runtime::address_of(address_), calling_line());
    } catch (...) {  // In a callback or a forked child, the memory cannot be freed.
    }
}

void* DeviceArray::data() const {
    if (address_ != nullptr && Process::get().reset_count(device_) != reset_count_) {
        throw Error("this Buffer lost its memory to cudaDeviceReset()");
    }
    return address_;
}

void DeviceArray::read(void* to, std::size_t offset, std::size_t count) const {
    if (offset > count_ || count > count_ - offset) {
        throw Error(fmt::format("index {} is outside a Buffer of {}", offset, counted(count_, "element")));
    }
    const Address from = runtime::address_of(data()) + offset * element_bytes_;
    copy_bytes(to, runtime::pointer_at(from), count * element_bytes_, cudaMemcpyDeviceToHost);
}

void DeviceArray::assign(const void* from, std::size_t count) {
    if (count != count_) {
        throw Error(
            fmt::format("cannot assign {} to a Buffer of {}", counted(count, "value"), counted(count_, "element")));
    }
    copy_bytes(data(), from, count * element_bytes_, cudaMemcpyHostToDevice);
}

}  // namespace detail
}  // namespace simt
