"""A second reader of traces, which follows docs/reference/format.md and schemas/ alone.

It shares no code with kreel, and is for files that the tests made: it enforces none of the limits.
The package `kreel.fb` is what `flatc --python --gen-object-api schemas/*.fbs` writes.
"""
