#include "model/parcel.h"

#include <zstd.h>

#include "model/insist.h"
#include "model/text.h"

namespace sketchdb {
namespace {

constexpr std::string_view kMagic = "SKBT";
constexpr int kCompressionLevel = 3;
constexpr size_t kLongestName = 253;
constexpr size_t kLongestText = 2000;
constexpr size_t kLongestHeader = 2'000'000;
constexpr size_t kLongestMarks = 65'536;
constexpr uint64_t kMostRanges = 1'000'000;
constexpr uint64_t kMostGaps = 100'000;
constexpr uint64_t kMostLookalikes = 256;

std::string frame(std::string_view content) {
  std::string rest;
  ByteWriter body(rest);
  body.put(uint64_t{content.size()});
  const size_t room = ZSTD_compressBound(content.size());
  const size_t size =
      ZSTD_compress(body.extend(room), room, content.data(), content.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw Error(ZSTD_getErrorName(size));
  body.retract(room - size);

  std::string bytes(kMagic);
  ByteWriter out(bytes);
  out.put(kParcelVersion);
  out.put(xxh3(rest, kParcelVersion));
  return bytes + rest;
}

// Reads a parcel from its first byte to its last, and knows which field it is in.
class Decoder {
 public:
  std::string_view field() const { return field_; }

  Parcel decode(std::string_view bytes) {
    unframe(bytes);
    Parcel parcel;
    field_ = "sender";
    parcel.sender = in_.sized();
    check_sender_name(parcel.sender);
    field_ = "schema";
    parcel.header = text(kLongestHeader);
    for (uint64_t left = count("ranges", kMostRanges); left > 0; --left)
      parcel.ranges.push_back(range());
    for (uint64_t left = count("gaps", kMostGaps); left > 0; --left) {
      const auto times = in_.get<Span>();
      require(kStartOfTime <= times.from && !times.empty() && times.to <= kEndOfTime,
              "a span of time is impossible");
      parcel.gaps.push_back({times, text()});
    }
    for (uint64_t left = count("lookalikes", kMostLookalikes); left > 0; --left) {
      const std::string name = text();
      parcel.lookalikes[name] = in_.sized().substr(0, kLongestText);
    }
    parcel.cells = in_.bytes(in_.remaining());
    return parcel;
  }

 private:
  void unframe(std::string_view bytes) {
    require(bytes.starts_with(kMagic), "this is not a sketchdb batch");
    ByteReader in(bytes.substr(kMagic.size()));
    field_ = "version";
    if (const auto version = in.get<uint32_t>(); version != kParcelVersion) {
      throw Mismatch(
          fmt::format("the batch's version is {} and this release reads {}; upgrade the "
                      "receiver before its senders",
                      version, kParcelVersion));
    }
    field_ = "checksum";
    const auto checksum = in.get<uint64_t>();
    const std::string_view rest = in.bytes(in.remaining());
    require(xxh3(rest, kParcelVersion) == checksum, "the bytes were changed or cut short");
    field_ = "size";
    in = ByteReader(rest);
    const auto size = in.get<uint64_t>();
    insist(bytes.size() <= kLargestParcel && size <= kLargestParcelContent,
           "a batch has at most {}, and {} once decompressed", byte_size(kLargestParcel),
           byte_size(kLargestParcelContent));
    field_ = "content";
    content_ = std::make_unique_for_overwrite<char[]>(size);
    const std::string_view packed = in.bytes(in.remaining());
    require(ZSTD_decompress(content_.get(), size, packed.data(), packed.size()) == size,
            "it does not decompress to the stated size");
    in_ = ByteReader({content_.get(), size});
  }

  uint64_t count(std::string_view name, uint64_t most) {
    field_ = name;
    const uint64_t stated = in_.varint();
    insist(stated <= most, "there are more than {}", with_commas(most));
    return stated;
  }

  std::string blob(size_t most) {
    const std::string_view bytes = in_.sized();
    insist(bytes.size() <= most, "a value is longer than {}", byte_size(most));
    return std::string(bytes);
  }

  std::string text(size_t most = kLongestText) {
    std::string bytes = blob(most);
    require(!bytes.empty() && is_utf8(bytes), "a text is empty, or not UTF-8");
    return bytes;
  }

  Range range() {
    Range range{text(), in_.varint(), {in_.varint(), blob(kLongestText), blob(kLongestText), {}}};
    range.marks_kept = in_.varint();
    require(range.from <= range.to.offset && range.to.offset <= INT64_MAX &&
                range.marks_kept <= kLongestMarks,
            "a range is impossible");
    range.to.marks = blob(kLongestMarks - range.marks_kept);
    return range;
  }

  std::string_view field_ = "magic";
  std::unique_ptr<char[]> content_;
  ByteReader in_{{}};
};

}  // namespace

void check_sender_name(std::string_view name) {
  insist(!name.empty() && name.size() <= kLongestName && name == printable(name) &&
             name.find('/') == name.npos,
         "{} cannot name an agent; use 1 to {} bytes of plain text, without a slash", quote(name),
         kLongestName);
}

Parcel Parcel::of(Batch& batch, std::string sender, std::string header) {
  Parcel parcel{std::move(sender), std::move(header), batch.ranges,
                batch.gaps,        batch.lookalikes,  {}};
  ByteWriter out(parcel.cells);
  std::string image;
  for (Cell& cell : batch.cells) {
    cell.trim();
    out.put(cell.times);
    out.sized(cell.tuple);
    out.varint(cell.events);
    for (const Slot& slot : cell.slots) {
      image.clear();
      ByteWriter sketch(image);
      if (!slot.sketch->empty()) slot.sketch->write(sketch);
      out.varint(slot.without);
      out.sized(image);
    }
  }
  return parcel;
}

std::string Parcel::encode() const {
  std::string content;
  ByteWriter out(content);
  out.sized(sender);
  out.sized(header);
  out.varint(ranges.size());
  for (const Range& range : ranges) {
    out.sized(range.stream);
    out.varint(range.from);
    out.varint(range.to.offset);
    out.sized(range.to.family);
    out.sized(range.to.digest);
    out.varint(range.marks_kept);
    out.sized(range.to.marks);
  }
  out.varint(gaps.size());
  for (const Gap& gap : gaps) {
    out.put(gap.times);
    out.sized(gap.cause);
  }
  out.varint(lookalikes.size());
  for (const auto& [field, key] : lookalikes) {
    out.sized(field);
    out.sized(key);
  }
  out.bytes(cells);
  return frame(content);
}

Parcel Parcel::decode(std::string_view bytes) {
  Decoder decoder;
  try {
    return decoder.decode(bytes);
  } catch (const Mismatch&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("the batch is corrupt in its {}: {}", decoder.field(), error.what()));
  }
}

}  // namespace sketchdb
