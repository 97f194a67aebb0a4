#include "limits/rewrite.h"

#include "limits/forge.h"
#include "limits/insides.h"
#include "support/random.h"
#include "support/require.h"

typedef struct rewriter {
    forge maker;
    widths style;
    rng random;
    size_t uniform[TLI_TAG + 1];
    tli_bytes item;
} rewriter;

static size_t any_width(rng *random)
{
    return (size_t)1 << rng_below(random, 5) >> 1;
}

static size_t pick_width(rewriter *writer, tli_major major, size_t saved)
{
    switch (writer->style) {
    case WIDTHS_AS_SAVED:
        return saved;
    case WIDTHS_SHORTEST:
        return 0;
    case WIDTHS_UNIFORM:
        return writer->uniform[major];
    case WIDTHS_STRAYING:
        return rng_below(&writer->random, 200) ? saved : any_width(&writer->random);
    default:
        return any_width(&writer->random);
    }
}

static tl_bytes rewrite_item(rewriter *writer, tl_bytes item)
{
    const uint8_t *end = (const uint8_t *)item.data + item.size;
    tli_head head;
    writer->item.count = 0;
    for (const uint8_t *at = item.data; at < end; at = head.next) {
        REQUIRE(!tli_head_decode(at, end, &head), "the save has a bad head");
        if (head.major <= TLI_TAG) {
            bool is_string = head.major == TLI_BYTES || head.major == TLI_TEXT;
            const uint8_t *content = head.next - (is_string ? (size_t)head.argument : 0);
            forge_head(&writer->maker, &writer->item, head.major, head.argument,
                       pick_width(writer, head.major, (size_t)(content - at) - 1));
            at = content;
        }
        REQUIRE(at == head.next || tli_bytes_append(&writer->maker.memory, &writer->item, at,
                                                    (size_t)(head.next - at)),
                "the test ran out of memory");
    }
    return (tl_bytes){writer->item.items, writer->item.count};
}

tl_buffer rewrite_save(tl_buffer save, widths style, uint64_t seed)
{
    rewriter writer = {.style = style, .random = rng_from_seed(seed)};
    for (size_t i = 0; i < TL_COUNT(writer.uniform); i++)
        writer.uniform[i] = any_width(&writer.random);
    tl_bytes records;
    uint8_t *content = save_content(save, &records.size);
    records.data = content;

    tl_bytes item;
    REQUIRE(next_record(&records, &item), "the save has no header");
    forge_open(&writer.maker, item);
    while (next_record(&records, &item)) {
        writer.maker.length_width = pick_width(&writer, TLI_UNSIGNED, 1);
        forge_record(&writer.maker, rewrite_item(&writer, item));
        if (rng_chance(&writer.random, 10))
            forge_end_chunk(&writer.maker);
    }
    TLI_ARRAY_RELEASE(&writer.maker.memory, &writer.item);
    free(content);
    return forge_close(&writer.maker);
}
