#include "slots/order.h"

#include "base/compiler.h"

#include <string.h>

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

int tli_fold_case(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : (unsigned char)character;
}

/* Steps over the run of digits at each. */
static int compare_numbers(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    size_t a_digits = strspn(*a, "0123456789");
    size_t b_digits = strspn(*b, "0123456789");
    int order = a_digits == b_digits ? memcmp(*a, *b, a_digits) : TLI_COMPARE(a_digits, b_digits);
    *a += a_digits;
    *b += b_digits;
    return TLI_COMPARE(order, 0);
}

/* As strcmp, but ignoring case and taking a run of digits as a number. */
static int compare_naturally(const char *a, const char *b)
{
    int order = 0;
    while (order == 0 && (*a || *b)) {
        if (is_digit(*a) && is_digit(*b)) {
            order = compare_numbers(&a, &b);
        } else {
            order = TLI_COMPARE(tli_fold_case(*a), tli_fold_case(*b));
            a++;
            b++;
        }
    }
    return order;
}

static int64_t date_of(const tl_save_info *info)
{
    return info->header->date ? info->header->date : info->modified;
}

static int compare_ages(const tli_listed_file *a, const tli_listed_file *b)
{
    int order = TLI_COMPARE(date_of(&b->info), date_of(&a->info));
    if (order == 0)
        order = TLI_COMPARE(b->info.modified, a->info.modified);
    return order ? order : TLI_COMPARE(b->modified_nanoseconds, a->modified_nanoseconds);
}

static int compare_keys(const tli_listed_file *a, const tli_listed_file *b)
{
    switch (a->order) {
    case TL_ORDER_NEWEST:
        return compare_ages(a, b);
    case TL_ORDER_TITLE:
        return compare_naturally(a->info.header->title, b->info.header->title);
    case TL_ORDER_PLAY_TIME:
        return TLI_COMPARE(b->info.header->play_time, a->info.header->play_time);
    case TL_ORDER_NAME:
        break;
    }
    return 0;
}

int tli_listed_file_compare(const void *left, const void *right)
{
    const tli_listed_file *a = left;
    const tli_listed_file *b = right;
    int order = (a->info.status != TL_OK) - (b->info.status != TL_OK);
    if (order)
        return order;
    order = compare_keys(a, b);
    if (order == 0)
        order = compare_naturally(a->info.name, b->info.name);
    if (order == 0)
        order = strcmp(a->info.name, b->info.name);
    return a->reversed ? TLI_COMPARE(0, order) : order;
}
