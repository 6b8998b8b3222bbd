#include "cli/command.h"

namespace sketchdb {

const std::vector<std::pair<std::string, Run (*)(Options&)>> kCommands{
    {"inspect", inspect_command}, {"create", create_command},
    {"ingest", ingest_command},   {"query", query_command},
    {"agent", agent_command},     {"serve", serve_command},
    {"info", info_command},       {"audit", audit_command},
    {"merge", merge_command},     {"export", export_command},
    {"import", import_command},   {"alter", alter_command},
    {"check", check_command},     {"compact", compact_command},
    {"backup", backup_command},   {"completions", completions_command},
    {"manual", manual_command},
};

}  // namespace sketchdb
