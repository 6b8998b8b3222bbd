// Who may ask a listener for what.
#pragma once

#include "agent/config.h"
#include "agent/http.h"

namespace sketchdb {

enum class Right : uint8_t { kProbe, kRead, kShip };

// The refusal, unless the request has the right.
std::optional<HttpReply> refusal_of(const HttpRequest& request, Right right,
                                    const AgentConfig& config);

}  // namespace sketchdb
