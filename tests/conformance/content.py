"""All that a trace holds, in brief, as the second reader sees it."""

import hashlib

from reader.trace import Trace


def content_of(trace: Trace) -> dict[str, object]:
    digest = hashlib.sha256()
    for event in trace.events:
        stack = [(location.address, trace.symbols.name(location)) for location in event.stack]
        task = event.task.pid, event.task.tid, event.task.birth, event.task.comm
        digest.update(
            repr((event.time, event.cpu, task, event.type.name, list(event.values), stack)).encode()
        )
    return {
        "events_and_notes": len(trace.events),
        "gaps": len(trace.gaps),
        "duration_ns": trace.end - trace.begin,
        "finished": trace.finished,
        "sha256_of_events": digest.hexdigest(),
    }
