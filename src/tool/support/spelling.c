#include "support/spelling.h"

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool is_near(tl_text typed, const char *word)
{
    tl_text right = text_of(word);
    while (typed.size > 0 && right.size > 0 && lower(*typed.data) == lower(*right.data)) {
        typed = (tl_text){typed.data + 1, typed.size - 1};
        right = (tl_text){right.data + 1, right.size - 1};
    }
    while (typed.size > 0 && right.size > 0 &&
           lower(typed.data[typed.size - 1]) == lower(right.data[right.size - 1])) {
        typed.size--;
        right.size--;
    }
    if (typed.size == 2 && right.size == 2)
        return lower(typed.data[0]) == lower(right.data[1]) &&
               lower(typed.data[1]) == lower(right.data[0]);
    return typed.size <= 1 && right.size <= 1;
}
