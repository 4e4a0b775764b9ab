#include "table/read/overtaken.h"

static int64_t oldest_needed(const silt_selection *selection) {
    if (selection->kind == SILT_SELECTS_SNAPSHOT) return selection->last.id;
    return selection->kind == SILT_SELECTS_DIFFERENCE ? selection->first.id : selection->after + 1;
}

void silt_overtaken_explain(const silt_layout *layout, const silt_selection *selection,
                            silt_error *err) {
    int64_t id = oldest_needed(selection), earliest = 0;
    SILT_LOCAL(silt_tags) tags = {0};
    silt_error ignored;
    if (err->status != SILT_ENOTFOUND || !id ||
        silt_snapshot_earliest_id(layout, &earliest, &ignored) != SILT_OK || earliest <= id ||
        silt_tags_read(layout, &tags, &ignored) != SILT_OK)
        return;
    SILT_EACH(tag, &tags) {
        if (tag->snapshot.id == id) return;
    }
    silt_error_wrap(err, "snapshot %ld of %s has expired while it was being read", id,
                    silt_table_name(layout->table));
    silt_error_cure(err, "run it again; for a long read, create a tag and read that, or raise the "
                         "table's 'snapshot.time-retained' and 'snapshot.num-retained.max'");
}

typedef struct {
    silt_iter iter;
    silt_iter *rows;
    const silt_layout *layout;
    const silt_selection *selection;
} watching;

static silt_status next(silt_iter *iter, silt_batch **out, silt_error *err) {
    const watching *self = (watching *)iter;
    silt_status status = silt_iter_next(self->rows, out, err);
    if (status != SILT_OK) silt_overtaken_explain(self->layout, self->selection, err);
    return status;
}

static void destroy(silt_iter *iter) {
    silt_iter_free(((watching *)iter)->rows);
    free(iter);
}

silt_iter *silt_overtaken_watch(const silt_layout *layout, const silt_selection *selection,
                                silt_iter *rows) {
    watching *self = SILT_NEW(watching);
    *self = (watching){{next, destroy}, rows, layout, selection};
    return &self->iter;
}
