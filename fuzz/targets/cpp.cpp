// treeline.hpp. A value that is read directly loads as it does through the library, what loads can
// be saved and loaded again, and no object is left behind.
#include "cpp/realm.hpp"

extern "C" {
#include "harness/draft.h"
}

namespace
{

const treeline::Registry &classes()
{
    static treeline::Registry all;
    static const bool described = (describe_realm(all), true);
    return (void)described, all;
}

// The save of what `file` loads as, or else the error.
std::string reload(const tl_buffer &file, bool is_direct, tl_error &error)
{
    Castle::is_direct = is_direct;
    Realm realm;
    tl_buffer save{};
    bool saved = realm.load(classes(), file, error) && realm.save(classes(), save, error);
    std::string result =
        saved ? std::string(static_cast<char *>(save.data), save.size) : error.message;
    tl_buffer_release(&save);
    return result;
}

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tl_buffer file = draft_forge(draft_parse(data, size).items);
    tl_error error;
    std::string usual = reload(file, false, error);
    std::string direct = reload(file, true, error);
    REQUIRE(direct == usual, "the direct way gives something else: %s", error.message);
    tl_buffer_release(&file);
    if (error.status == TL_OK) {
        file.data = direct.data();
        file.size = direct.size();
        reload(file, true, error);
        REQUIRE(error.status == TL_OK, "a save cannot be loaded: %s", error.message);
    }
    return 0;
}

void fuzz_seeds(seed_sink *emit)
{
    Realm realm;
    realm.settle();
    tl_buffer save{};
    tl_error error;
    REQUIRE(realm.save(classes(), save, error), "%s", error.message);
    draft_emit(emit, 0, 0, save);
}
