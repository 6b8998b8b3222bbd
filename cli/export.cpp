#include <unistd.h>

#include "cli/command.h"
#include "cli/exchange.h"
#include "cli/terminal.h"
#include "model/insist.h"
#include "model/text.h"
#include "query/query.h"

namespace sketchdb {
namespace {

struct Arguments {
  std::string file;
  std::string sketch;
  std::optional<std::string> where;
  std::optional<std::string> system;
  std::optional<std::string> encoding;
};

// The file is let go before printing, which may wait on a pipe.
std::string exported(const Arguments& given) {
  Snapshot file(given.file);
  const size_t index = exchanged_sketch(file.schema(), given.sketch, given.system);
  const PooledSketch pooled = pool_sketch(file, index, given.where.value_or("true"), system_time());
  for (const std::string& note : pooled.notes) remark("note: " + printable(note));
  pooled.sketch->trim();
  std::string bytes;
  ByteWriter out(bytes);
  pooled.sketch->export_to(out);
  return bytes;
}

int run(const Arguments& given) {
  const std::string encoding = given.encoding.value_or("raw");
  insist(encoding == "raw" || encoding == "hex" || encoding == "base64",
         "unknown encoding {}; choose from raw, hex, base64", quote(encoding));
  const std::string bytes = exported(given);
  insist(encoding != "raw" || isatty(STDOUT_FILENO) == 0,
         "a sketch is binary; send it to a file or a pipe, or give --encoding hex or base64");
  print(encoding == "raw" ? bytes : (encoding == "hex" ? as_hex(bytes) : as_base64(bytes)) + "\n");
  return 0;
}

}  // namespace

Run export_command(Options& options) {
  const auto given = std::make_shared<Arguments>();
  options.describe(
      "Write one merged sketch for DataSketches, Redis or PostgreSQL",
      "  sketchdb export traffic.sk --sketch ip:set --as datasketches --encoding base64\n"
      "  sketchdb export traffic.sk --sketch ip:distinct --as redis \\\n"
      "      --where \"ts >= '2026-06-01' AND ts < '2026-06-02'\" | redis-cli -x SET visitors");
  options.required("FILE", given->file, "The database; it may be in use");
  options.required("--sketch", given->sketch, "FIELD:KIND, one of the file's");
  options.optional("--where", "CONDITION", given->where, "On dimensions and ts, as in a query");
  options.optional("--as", "SYSTEM", given->system,
                   "datasketches, redis or postgres (default: whose hash the column has)");
  options.optional("--encoding", "FORM", given->encoding, "raw (default), hex or base64");
  return [given] { return run(*given); };
}

}  // namespace sketchdb
