"""The chain of index frames, followed from the end of a file."""

from kreel.fb.Ending import EndingT
from kreel.fb.Index import IndexT

from .frames import FILE_HEADER, SYNC, File, Frame, Kind
from .tables import read_table


def find_end(file: File) -> Frame | None:
    """The end frame, if the file stops with one."""
    offset = len(file.data)
    while (offset := file.data.rfind(SYNC, 0, offset)) >= 0:
        if frame := file.frame_at(offset):
            return frame if frame.kind == Kind.END and offset + frame.size == len(file.data) else None
    return None


def follow_index(file: File) -> list[Frame] | None:
    """Every frame, found by the sizes in the index alone. None if the chain breaks."""
    end = find_end(file)
    if not end:
        return None
    backwards = [end]
    offset = len(file.data) - end.size
    index_size = read_table(EndingT, end.table()).indexSize
    while offset > FILE_HEADER.size:
        offset -= index_size
        frame = file.frame_at(offset)
        if not frame or frame.kind != Kind.INDEX or frame.size != index_size:
            return None
        backwards.append(frame)
        index = read_table(IndexT, frame.table())
        for entry in reversed(index.frames):
            offset -= entry.size
            frame = file.frame_at(offset)
            if not frame or (frame.kind, frame.size) != (entry.kind, entry.size):
                return None
            backwards.append(frame)
        index_size = index.previousSize
    return backwards[::-1]
