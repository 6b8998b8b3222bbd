#include "query/query.h"

#include "agent/config.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "model/insist.h"
#include "model/text.h"
#include "query/outputs.h"
#include "sinks/protocol.h"
#include "sinks/upstream.h"

namespace sketchdb {
namespace {

struct Arguments {
  std::string file;
  std::string sql;
  std::optional<std::string> output;
  std::optional<std::string> token_file;
  std::optional<std::string> ca_file;
  bool plain_http = false;
};

struct Printout {
  std::string text;
  std::vector<std::string> notes;  // Those that the text has no place for.
};

Printout ask_file(const Arguments& given, const Output& output) {
  insist(!given.token_file && !given.ca_file,
         "a token or a CA file goes with a URL, which starts with http:// or https://");
  Snapshot file(given.file);
  const Result result = run_query(file, given.sql, system_time());
  return {output.render(result), output.has_notes ? std::vector<std::string>() : result.notes};
}

Printout ask_server(const Arguments& given, const Output& output) {
  Server server{given.file, given.token_file ? read_token(*given.token_file) : "",
                given.ca_file.value_or(""), true, given.plain_http};
  server.complete();
  HttpClient client(server);
  HttpAnswer answer = client.call({fmt::format("/v1/query?output={}", output.name),
                                   given.sql,
                                   {"Content-Type: text/plain; charset=utf-8"},
                                   std::chrono::hours(1)});
  if (const auto reason = read_error_json(answer.body);
      reason && (answer.status == 400 || answer.status == 413))
    throw UsageError(*reason);
  if (answer.status != 200 ||
      client.header("Content-Type") != std::vector{std::string(output.content_type)})
    fail_on_answer(client, answer);
  return {std::move(answer.body), client.header(kNoteHeader)};
}

}  // namespace

Run query_command(Options& options) {
  const auto given = std::make_shared<Arguments>();
  options.describe(
      "Answer SQL, with an error bound beside every value",
      "  sketchdb query traffic.sk \"SELECT approx_count_distinct(ip), percentile(latency_ms, "
      ".99),\n"
      "      top(url, 3) WHERE service = 'checkout' AND ts >= '2026-06-01' AND ts < "
      "'2026-06-02'\"\n"
      "  sketchdb query traffic.sk --output csv \"SELECT hour, count_if(status >= 500) / count(*)\n"
      "      WHERE ts >= now() - interval '1 day' GROUP BY hour\"");
  options.required("FILE", given->file, "The database, which may be in use, or a server's URL");
  options.required("SQL", given->sql, "One SELECT");
  options.optional("-o,--output", "FORM", given->output, "table (default), json, csv or chart");
  options.optional("--token-file", "PATH", given->token_file, "The server's token for reading");
  options.optional("--ca-file", "PATH", given->ca_file,
                   "Trust this authority, in place of the system's");
  options.flag("--plain-http", given->plain_http, "Let the token cross a network without TLS");
  return [given] {
    const Output& output = find_output(given->output.value_or("table"));
    const std::string target = lower_case(given->file);
    const bool remote = target.starts_with("http://") || target.starts_with("https://");
    // The file is let go before printing, which may wait on a pager.
    const Printout printout = (remote ? ask_server : ask_file)(*given, output);
    print(printout.text);
    for (const std::string& note : printout.notes) remark("note: " + printable(note));
    return 0;
  };
}

}  // namespace sketchdb
