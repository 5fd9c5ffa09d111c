#include "dissect/transport/http.h"
#include "tests/fuzz/target.h"
#include "tests/support/game.h"

static Talk *played(Talk *talk)
{
    talk_play(talk, 8);
    talk_frame(talk, FROM_SERVER, 0x02, game_object(1, 2));
    talk_frame(talk, FROM_SERVER, 0x89, LITERAL("ping"));
    talk_frame(talk, FROM_SERVER, 0x80, game_object(2, 3));
    talk_frame(talk, FROM_CLIENT, 0x81, LITERAL("hello"));
    talk_frame(talk, FROM_CLIENT, 0x88, LITERAL("\x03\xf3oops"));
    talk_close(talk);
    return talk;
}

static Talk *browsing()
{
    Bytes map = make_deflated(LITERAL("{\"blockTypes\":[],\"blocks\":{\"0,0,0\":1}}"), 31);
    Talk *talk = talk_connected();
    talk_send(
        talk, FROM_CLIENT,
        LITERAL("GET /map?key=1 HTTP/1.1\r\n\r\nHEAD / HTTP/1.1\r\n\r\n"
                "POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"));
    talk_send(talk, FROM_SERVER,
              make_text("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: %zu\r\n\r\n",
                        map.size));
    talk_send(talk, FROM_SERVER, map);
    talk_send(talk, FROM_SERVER,
              LITERAL("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n"
                      "HTTP/1.1 204 No Content\r\n\r\n"));
    talk_send(talk, FROM_CLIENT, LITERAL("CONNECT game.test:80 HTTP/1.1\r\n\r\n"));
    talk_send(talk, FROM_SERVER, LITERAL("HTTP/1.1 200 OK\r\n\r\n"));
    talk_upgrade(talk, "/replay", nullptr);
    return talk;
}

void for_each_session(void (*use)(Talk *talk))
{
    use(played(talk_upgraded("/global", nullptr)));
    use(played(talk_upgraded("/player?name=a&token=b", "permessage-deflate")));
    use(played(talk_upgraded("/x", "permessage-deflate; server_no_context_takeover")));
    use(played(talk_upgraded("/global", "none\r\n" BASELINE_HEADER ": 1; sprite-v1")));
    use(played(browsing()));
    use(played(talk_new()));
    use(talk_without(played(talk_upgraded("/global", nullptr)), 7, 1));
}
