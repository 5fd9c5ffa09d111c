#include "analyzer/words/glob.h"

#include "dissect/base/text.h"

static size_t character_size(Bytes text)
{
    size_t size = utf8_decode(text, &(uint32_t){});
    return size ? size : 1;
}

/* On a mismatch only the latest star takes one more character, which is enough for globs. */
bool glob_matches(Bytes pattern, Bytes text)
{
    Bytes star_pattern = {}, star_text = {};
    while (text.size) {
        size_t escaped = pattern.size > 1 && pattern.data[0] == '\\';
        if (pattern.size && pattern.data[0] == '*') {
            star_pattern = pattern = bytes_skip(pattern, 1);
            star_text = text;
        } else if (pattern.size &&
                   (pattern.data[0] == '?' || pattern.data[escaped] == text.data[0])) {
            text = bytes_skip(text, pattern.data[0] == '?' ? character_size(text) : 1);
            pattern = bytes_skip(pattern, 1 + escaped);
        } else if (star_pattern.data) {
            pattern = star_pattern;
            text = star_text = bytes_skip(star_text, character_size(star_text));
        } else {
            return false;
        }
    }
    while (pattern.size && pattern.data[0] == '*')
        pattern = bytes_skip(pattern, 1);
    return pattern.size == 0;
}
