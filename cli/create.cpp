#include <memory>

#include "cli/schema_options.h"
#include "store/store.h"

namespace sketchdb {

Run create_command(Options& options) {
  struct Arguments {
    std::string file;
    SchemaOptions schema;
  };
  const auto given = std::make_shared<Arguments>();
  options.describe(
      "Make an empty file. Never overwrites",
      "  sketchdb create traffic.sk --dims service,region --tiers 1m:2d,1h:90d,1d:forever \\\n"
      "      --sketch ip:distinct --sketch latency_ms:histogram --sketch url:topk:1000\n"
      "  sketchdb create app.sk --schema app.yaml --timezone Europe/Berlin");
  options.required("FILE", given->file, "The file to make");
  given->schema.declare(options);
  return [given] {
    Store::create(given->file, given->schema.build());
    return 0;
  };
}

}  // namespace sketchdb
