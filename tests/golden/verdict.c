/* verdict FILE...: prints a line for each file with what the pull reader makes of it. Tabs part the
 * status, the title that a load menu would show, and the error's message. */
#include <treeline.h>

#include <stdio.h>

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        tl_reader *reader = tl_reader_open(arguments[i], NULL);
        const tl_header *header = tl_reader_header(reader);
        for (const tl_node *node; tl_reader_next(reader, &node);)
            continue;
        printf("%d\t%s\t", (int)tl_reader_status(reader), header ? header->title : "");
        tl_error error;
        puts(tl_reader_close(reader, &error) ? "" : error.message);
    }
    return 0;
}
