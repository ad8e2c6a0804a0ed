#include "engine/builtins/device_printf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "engine/builtins/printf_format.hpp"
#include "engine/exec/block.hpp"
#include "support/failure.hpp"

namespace simt::engine {
namespace {

/// Reads memory at one lane's generic addresses, with the same checks as a load.
class LaneReader {
public:
    LaneReader(const BytecodeOp& op, Warp& warp, unsigned lane) : op_(op), warp_(warp), lane_(lane) {}

    template <class T>
    T read(Address address) {
        const bool hits = sizeof(T) == 1 && address - entry_.begin < entry_.size;
        const std::byte* const host =
            hits ? entry_.host + (address - entry_.begin)
                 : warp_.block().memory().locate(op_, warp_, lane_,
                                                 {ir::Space::Generic, address, sizeof(T), AccessType::Read}, entry_);
        T value;
        std::memcpy(&value, host, sizeof value);
        return value;
    }

    std::string string(Address address, std::size_t most = std::string::npos) {
        std::string text;
        while (text.size() < most) {
            const char c = read<char>(address++);
            if (c == 0) break;
            text += c;
        }
        return text;
    }

private:
    const BytecodeOp& op_;
    Warp& warp_;
    const unsigned lane_;
    TlbEntry entry_;
};

/// Formats one lane's call of printf.
class Formatter {
public:
    Formatter(LaneReader& reader, Address arguments, std::string& out)
        : reader_(reader), next_argument_(arguments), out_(out) {}

    std::optional<GarbledFormat> garbled;  ///< The first conversion that a GPU does not know.

    /// Returns the number of arguments used, as CUDA's printf does.
    int format(std::string_view text) {
        while (!text.empty()) {
            const std::size_t percent = std::min(text.find('%'), text.size());
            out_ += text.substr(0, percent);
            text.remove_prefix(percent);
            if (text.empty()) break;
            const Conversion conversion = parse_conversion(text);
            convert(conversion);
            text.remove_prefix(conversion.text.size());
        }
        return arguments_used_;
    }

private:
    static constexpr int kMaxArguments = 32;

    template <class T>
    T next() {
        ++arguments_used_;
        next_argument_ = align_up<Address>(next_argument_, sizeof(T)) + sizeof(T);
        return reader_.read<T>(next_argument_ - sizeof(T));
    }

    template <class T>
    void print(const std::string& specification, T value) {
        const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
        if (length <= 0) return;
        const std::size_t at = out_.size();
        out_.resize(at + static_cast<std::size_t>(length));
        std::snprintf(&out_[at], static_cast<std::size_t>(length) + 1, specification.c_str(), value);
    }

    /// Like an H100, this prints a conversion that it does not know literally, and takes no argument for it.
    void convert(const Conversion& conversion) {
        if (!conversion.takes_argument()) {
            out_ += conversion.text == "%%" ? "%" : conversion.text;
            return;
        }
        std::string advice = arguments_used_ < kMaxArguments
                                 ? conversion.advice()
                                 : fmt::format("pass at most {} arguments in one call", kMaxArguments);
        if (advice.empty()) return print_argument(conversion);
        out_ += conversion.text;
        if (!garbled) garbled = {.conversion = std::string(conversion.text), .advice = std::move(advice)};
    }

    void print_argument(const Conversion& conversion) {
        const std::string width = conversion.width == "*" ? std::to_string(next<int>()) : std::string(conversion.width);
        const std::string precision(conversion.precision);
        const std::string start = fmt::format("%{}{}{}", conversion.flags, width, precision);
        const char type = conversion.type;
        if (conversion.is_float()) {
            print(start + type, next<f64>());
        } else if (type == 'p') {
            print(start + type, next<const void*>());
        } else if (type == 's') {
            const auto address = next<Address>();
            const std::size_t most =
                precision.empty() ? std::string::npos : std::strtoull(precision.c_str() + 1, nullptr, 10);
            const std::string null = "(null)";  // It is printed whole or not at all.
            print(start + type, (address != 0         ? reader_.string(address, most)
                                 : most < null.size() ? ""
                                                      : null)
                                    .c_str());
        } else if (type == 'c' || !conversion.size.starts_with('l')) {
            print(start + (type != 'c' && conversion.size == "h" ? "h" : "") + type, next<int>());
        } else {
            print(start + "ll" + type, next<long long>());
        }
    }

    LaneReader& reader_;
    Address next_argument_;
    std::string& out_;
    int arguments_used_ = 0;
};

std::string brackets(Dim3 at) { return fmt::format("[{},{},{}]", at.x, at.y, at.z); }

}  // namespace

void add_garbled(std::vector<GarbledFormat>& formats, const GarbledFormat& format) {
    const auto known = std::ranges::find(formats, format.backtrace, &GarbledFormat::backtrace);
    if (known == formats.end()) return formats.push_back(format);
    known->count += format.count;
}

void device_printf(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active) {
    const isa::Slot* const slots = op.arguments.slots;
    warp.block().device().has_used_printf = true;
    for (const unsigned lane : isa::Lanes(active)) {
        LaneReader reader(op, warp, lane);
        const Address format = slots[1].in<u64>(registers)[lane];
        std::string& out = warp.block().output().out;
        const std::size_t before = out.size();
        Formatter formatter(reader, slots[2].in<u64>(registers)[lane], out);
        slots[0].in<s32>(registers)[lane] = format == 0 ? -1 : formatter.format(reader.string(format));
        if (formatter.garbled) {
            formatter.garbled->backtrace = warp.frame().backtrace(op);
            add_garbled(warp.block().output().garbled_formats, *formatter.garbled);
        }
        constexpr u64 kMaxMebibytes = 256;
        if ((warp.block().device().unread_output_bytes += out.size() - before) > kMaxMebibytes << 20)
            throw Failure(Failure::Kind::Unsupported,
                          fmt::format("kernels have printed more than {} MiB since the host last waited for them",
                                      kMaxMebibytes));
    }
}

void report_failed_assertion(const BytecodeOp& op, Warp& warp, isa::Registers registers, Mask active) {
    Block& block = warp.block();
    const isa::Slot* const slots = op.arguments.slots;
    for (const unsigned lane : isa::Lanes(active)) {
        LaneReader reader(op, warp, lane);
        const auto text = [&](unsigned slot) {
            const Address address = slots[slot].in<u64>(registers)[lane];
            return address == 0 ? std::string() : reader.string(address);
        };
        const Dim3 thread = position_in(block.launch().block, u64{warp.index()} * kWarpSize + lane);
        block.output().err += fmt::format("{}:{}: {}: block: {}, thread: {} Assertion `{}` failed.\n", text(1),
                                          slots[2].in<u32>(registers)[lane], text(3), brackets(block.position()),
                                          brackets(thread), text(0));
    }
}

}  // namespace simt::engine
