#include "table/meta/staging.h"

#include "table/meta/avro_fields.h"

enum { MAX_UNFINISHED = 8 }; /* each holds a descriptor */

void silt_staging_clear(silt_staging *staging) {
    SILT_EACH(output, &staging->unfinished) silt_output_free(*output);
    SILT_VEC_CLEAR(&staging->unfinished);
    silt_strings_clear(&staging->names);
}

silt_status silt_staging_add(silt_staging *staging, const silt_layout *layout, const char *prefix,
                             silt_slice contents, const char **name, silt_error *err) {
    SILT_PUSH(&staging->names, silt_unique_name(prefix, ""));
    *name = staging->names.items[staging->names.count - 1];
    SILT_AUTO_FREE char *path = silt_layout_path(layout, "manifest/%s", *name);
    SILT_AUTO(silt_output) output = NULL;
    SILT_TRY(layout->store->ops->create(layout->store, path, &output, err));
    SILT_TRY(output->write(output, contents.data, contents.size, err));
    if (!output->start_finish || staging->unfinished.count == MAX_UNFINISHED)
        return output->finish(output, err);
    SILT_TRY(output->start_finish(output, err));
    SILT_PUSH(&staging->unfinished, SILT_TAKE(output));
    return SILT_OK;
}

silt_status silt_staging_finish(silt_staging *staging, const silt_layout *layout, silt_error *err) {
    while (staging->unfinished.count) {
        SILT_AUTO(silt_output) output = staging->unfinished.items[--staging->unfinished.count];
        SILT_TRY(output->finish(output, err));
    }
    SILT_AUTO_FREE char *directory = silt_layout_path(layout, "manifest");
    return layout->store->ops->sync(layout->store, directory, err);
}
