#include "shell/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

short_text count_text(uint64_t count)
{
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    short_text result = {{0}};
    for (int from = 0, to = 0; from < size; from++) {
        if (from > 0 && (size - from) % 3 == 0)
            result.text[to++] = ',';
        result.text[to++] = digits[from];
    }
    return result;
}

short_text counted(uint64_t count, const char *one, const char *several)
{
    short_text result = count_text(count);
    size_t used = strlen(result.text);
    snprintf(result.text + used, sizeof result.text - used, " %s", count == 1 ? one : several);
    return result;
}

short_text size_text(uint64_t bytes)
{
    short_text result;
    double size = (double)bytes / 1024;
    const char *prefix = "KMGTPE";
    for (; size >= 1023.95; prefix++)
        size /= 1024;
    if (bytes < 1024)
        snprintf(result.text, sizeof result.text, "%" PRIu64 " B", bytes);
    else
        snprintf(result.text, sizeof result.text, "%.1f %ciB", size, *prefix);
    return result;
}

short_text duration_text(uint64_t seconds)
{
    short_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 ":%02d:%02d", seconds / 3600,
             (int)(seconds / 60 % 60), (int)(seconds % 60));
    return result;
}

short_text date_text(int64_t seconds)
{
    short_text result;
    time_t time = (time_t)seconds;
    const struct tm *parts = time == seconds ? localtime(&time) : NULL;
    if (!parts || strftime(result.text, sizeof result.text, "%Y-%m-%d %H:%M:%S", parts) == 0)
        snprintf(result.text, sizeof result.text, "%" PRId64, seconds);
    return result;
}

/* What follows the digits, or null if there are none or too many. */
static const char *parse_digits(const char *text, uint64_t *count)
{
    char *rest = NULL;
    errno = 0;
    *count = strtoull(text, &rest, 10);
    return isdigit((unsigned char)text[0]) && errno == 0 ? rest : NULL;
}

bool parse_count(const char *text, uint64_t *count)
{
    const char *rest = parse_digits(text, count);
    return rest && *rest == '\0';
}

bool parse_size(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "KMG";
    const char *rest = parse_digits(text, bytes);
    if (!rest || *rest == '\0')
        return rest != NULL;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*rest++));
    if (!prefix || (*rest != '\0' && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0))
        return false;
    int shift = 10 * (int)(prefix - prefixes + 1);
    bool fits = *bytes <= UINT64_MAX >> shift;
    *bytes <<= shift;
    return fits;
}
