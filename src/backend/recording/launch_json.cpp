#include "backend/recording/launch_json.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "results/compare_request.hpp"
#include "support/failure.hpp"

namespace simt::backend::recording {
namespace {

using nlohmann::json;

constexpr u64 kAddressLimit = u64{1} << 53;  // Some JSON readers round larger integers.

std::string dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

json reference(const Content& content) {
    std::string id;
    for (const u8 byte : content.id) id += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return {{"size", content.size}, {"id", id}};
}

template <class T>
T number(const json& value, u64 most = std::numeric_limits<T>::max()) {
    if (!value.is_number_unsigned() || value.get<u64>() > most)
        throw CorruptData("a number is out of range: " + dump(value));
    return value.get<T>();
}

Content content_at(const json& value) {
    Content content{.size = number<u64>(value.at("size"), kAddressLimit)};
    const auto id = value.at("id").get<std::string>();
    bool valid = id.size() == 2 * content.id.size();
    for (std::size_t i = 0; valid && i < content.id.size(); ++i) {
        const char* const digits = id.data() + 2 * i;
        valid = std::from_chars(digits, digits + 2, content.id[i], 16).ptr == digits + 2;
    }
    if (!valid) throw CorruptData("an id is not 32 hexadecimal digits");
    return content;
}

template <class Container>
Container load(const ContentSource& source, const json& value) {
    const Content content = content_at(value);
    source.check(content);
    Container bytes(content.size, {});
    source.load(content, reinterpret_cast<char*>(bytes.data()));
    return bytes;
}

json load_json(const ContentSource& source, const json& value) { return json::parse(load<std::string>(source, value)); }

Dim3 size_at(const json& value) {
    return {number<u32>(value.at(0)), number<u32>(value.at(1)), number<u32>(value.at(2))};
}

json encode_memory(const std::vector<CapturedBuffer>& memory, const Store& store) {
    json list = json::array();
    for (const CapturedBuffer& buffer : memory) {
        json& entry =
            list.emplace_back(json{{"address", buffer.address}, {"before", reference(store(bytes_of(buffer.before)))}});
        if (!buffer.after.empty()) entry["after"] = reference(store(bytes_of(buffer.after)));
        if (buffer.name.empty()) entry["allocation"] = buffer.number;
        if (!buffer.name.empty()) entry["variable"] = buffer.name;
        if (buffer.type) entry["type"] = name_of(*buffer.type);
    }
    return list;
}

std::vector<CapturedBuffer> decode_memory(const json& list, bool has_results, const ContentSource& source,
                                          LaunchDecoder::Memory memory) {
    std::vector<CapturedBuffer> buffers;
    Address end = 1;
    for (const json& entry : list.get_ref<const json::array_t&>()) {
        CapturedBuffer& buffer = buffers.emplace_back();
        buffer.address = number<u64>(entry.at("address"), kAddressLimit);
        buffer.name = entry.value("variable", "");
        if (buffer.name.empty()) buffer.number = number<u64>(entry.at("allocation"));
        buffer.type = element_type_named(entry.value("type", ""));

        const u64 size = content_at(entry.at("before")).size;
        if (size == 0 || buffer.address < end) throw CorruptData("buffers are empty, overlap or are out of order");
        end = buffer.address + size;
        const auto read = [&](const json& value, Bytes& bytes) {
            if (content_at(value).size != size) throw CorruptData("a buffer changes its size");
            if (memory == LaunchDecoder::Memory::OnlyCheck) return source.check(content_at(value));
            bytes = load<Bytes>(source, value);
        };
        read(entry.at("before"), buffer.before);
        if (has_results) read(entry.at("after"), buffer.after);
    }
    return buffers;
}

GpuInfo decode_gpu(const json& value) {
    GpuInfo gpu{value.at("name"), number<u32>(value.at("driver_version")), number<u64>(value.at("memory_bytes")),
                value.at("attributes").get<std::map<std::string, s32>>()};
    describe_gpu(gpu);
    return gpu;
}

CapturedModule decode_module(const json& value, const ContentSource& source) {
    CapturedModule module{.ptx = load<std::string>(source, value.at("ptx"))};
    for (const auto& [name, address] : value.at("variables").items())
        module.variables[name] = number<u64>(address, kAddressLimit);
    return module;
}

}  // namespace

std::string encode_launch(const CapturedLaunch& launch, const Store& store) {
    const auto stored = [&](const json& value) { return reference(store(dump(value))); };
    const GpuInfo& gpu = *launch.gpu;
    json value{
        {"name", launch.name},
        {"symbol", launch.symbol},
        {"grid", {launch.grid.x, launch.grid.y, launch.grid.z}},
        {"block", {launch.block.x, launch.block.y, launch.block.z}},
        {"shared_bytes", launch.dynamic_shared_bytes},
        {"parameters", reference(store(bytes_of(launch.parameters)))},
        {"hidden_parameters", launch.hidden_parameters},
        {"gpu", stored({{"name", gpu.name},
                        {"driver_version", gpu.driver_version},
                        {"memory_bytes", gpu.memory_bytes},
                        {"attributes", gpu.attributes}})},
        {"module", stored({{"ptx", reference(store(launch.module->ptx))}, {"variables", launch.module->variables}})},
        {"memory", stored(encode_memory(launch.memory, store))},
    };
    if (launch.has_device_heap) value["device_heap"] = true;
    if (launch.error != DeviceError::None) value["error"] = error_name(launch.error);
    if (!launch.why_not_captured.empty()) value["not_captured"] = launch.why_not_captured;
    return dump(value);
}

CapturedLaunch LaunchDecoder::decode(std::string_view text, Memory memory) try {
    const json value = json::parse(text);
    auto& gpu = gpus_[content_at(value.at("gpu")).id];
    if (!gpu) gpu = std::make_shared<GpuInfo>(decode_gpu(load_json(source_, value.at("gpu"))));
    auto& module = modules_[content_at(value.at("module")).id];
    if (!module)
        module = std::make_shared<CapturedModule>(decode_module(load_json(source_, value.at("module")), source_));
    const std::optional<DeviceError> error = error_named(value.value("error", ""));
    if (!error) throw CorruptData("a launch ends with an unknown error");
    return {
        .gpu = gpu,
        .module = module,
        .symbol = value.at("symbol"),
        .name = value.at("name"),
        .grid = size_at(value.at("grid")),
        .block = size_at(value.at("block")),
        .dynamic_shared_bytes = number<u32>(value.at("shared_bytes")),
        .parameters = load<Bytes>(source_, value.at("parameters")),
        .hidden_parameters = number<u32>(value.at("hidden_parameters")),
        .memory = decode_memory(load_json(source_, value.at("memory")), error == DeviceError::None, source_, memory),
        .has_device_heap = value.value("device_heap", false),
        .error = *error,
        .why_not_captured = value.value("not_captured", ""),
    };
} catch (const json::exception& error) {
    throw CorruptData(std::string("a launch is not well formed: ") + error.what());
} catch (const Failure& failure) {
    throw CorruptData(failure.what());
}

}  // namespace simt::backend::recording
