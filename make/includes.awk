# Fails if a file includes one from a room that comes later in this list, or is in no room.
BEGIN {
    count = split("dissect/base dissect/records dissect/codec dissect/map dissect/session " \
                  "dissect/protocols dissect/transport dissect/capture dissect/public " \
                  "analyzer/words analyzer/os analyzer/encode analyzer/picture analyzer/rows " \
                  "analyzer/input analyzer/report analyzer/gates analyzer/repack analyzer/savings analyzer/mutate " \
                  "analyzer/store analyzer/serve " \
                  "tui/cli tui/print tui/curses tui/screens tui/commands tui/main.c", rooms, " ")
    for (i = 1; i <= count; i++)
        rank[rooms[i]] = i
}

function room_of(path, parts) {
    split(path, parts, "/")
    return parts[1] "/" parts[2]
}

function fail(text) {
    print FILENAME ":" FNR ": " text
    failed = 1
}

FNR == 1 && !(room_of(FILENAME) in rank) {
    fail("is in no room that make/includes.awk lists")
}

/^#include "/ {
    split($0, quoted, "\"")
    from = room_of(FILENAME)
    to = room_of(quoted[2])
    if (from in rank && (!(to in rank) || rank[to] > rank[from]))
        fail(from " may not include " quoted[2])
}

END {
    exit failed
}
