// What a file that ships has from before its present stream: from a state that was lost, or from
// the file that it is a copy of. These throw Error.
#pragma once

#include "sinks/file_sink.h"
#include "sinks/upstream.h"

namespace sketchdb {

// If another state has shipped under the sender's name unknown to this one, it may have read the
// same files. Then this puts the file's entries in doubt, and returns true.
bool notice_other_states(FileSink& file, Upstream& upstream);

// Learns where upstream has the sender's streams. With `take_over` the file goes on from there, so
// nothing may be reading it.
void learn_positions(FileSink& file, Upstream& upstream, bool take_over);

// Nobody is left to tell a restored upstream what it lacks of an earlier outbox's stream. So this
// sends a gap for each that it is behind in. `empty` has only a sender and a header.
void vouch_for_earlier_streams(FileSink& file, Upstream& upstream, const Parcel& empty);

}  // namespace sketchdb
