// All of the embedded library. It needs only the standard library's headers.
#pragma once

#include "error.h"
#include "query.h"
#include "writer.h"
