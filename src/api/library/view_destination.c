/* The program's rows, as a temporary view. */
#include "api/library/appender.h"
#include "api/library/inbox.h"
#include "sql/syntax/parser.h"
#include "table/schema.h"

#define DEFAULT_BUFFER_BYTES (16 * SILT_MIB)

/* Reads names between commas, each with a type if `has_types`. */
static silt_status parse_list(const char *list, bool has_types, silt_arena *arena, silt_fields *out,
                              silt_error *err) {
    silt_script script = {silt_slice_of(list), 0};
    SILT_AUTO_VEC silt_tokens tokens = {0};
    SILT_TRY(silt_sql_lex(&script, arena, &tokens, err));
    silt_parser p = {.tokens = tokens, .arena = arena, .report = {script.text, err, false}};
    do {
        silt_name name = silt_parse_any_name(&p, "a column name");
        SILT_EACH(field, out) {
            if (!silt_same_text(field->name, name.text)) continue;
            silt_report_at(&p.report, name.at, SILT_EINVALID, "`%s` is there twice", name.text);
        }
        SILT_PUSH(out,
                  (silt_field){.name = name.text, .type = has_types ? silt_parse_type(&p) : NULL});
    } while (silt_accept(&p, ","));
    if (silt_peek(&p, 0)->kind != SILT_TOKEN_END || script.offset < script.text.size) {
        silt_expected(&p, "',' or the end of the list");
    }
    return p.report.failed ? silt_error_status(err) : SILT_OK;
}

static silt_status read_definition(const silt_view_options *options, const silt_type **row,
                                   silt_strings *key, silt_error *err) {
    SILT_LOCAL(silt_arena) arena = {0};
    SILT_AUTO_VEC silt_fields fields = {0};
    SILT_AUTO_VEC silt_fields key_fields = {0};
    SILT_TRY_CTX(parse_list(options->columns, true, &arena, &fields, err), err, "the columns");
    if (options->primary_key) {
        SILT_TRY_CTX(parse_list(options->primary_key, false, &arena, &key_fields, err), err,
                     "the primary key");
    }
    *row = silt_type_row(fields.items, fields.count);
    SILT_EACH(part, &key_fields) {
        size_t index = 0;
        SILT_TRY_CTX(silt_schema_find_column(*row, part->name, &index, err), err,
                     "the primary key");
        fields.items[index].type = silt_type_not_null(fields.items[index].type);
        silt_strings_add(key, part->name);
    }
    *row = silt_type_row(fields.items, fields.count);
    return SILT_OK;
}

static silt_status read_mode(const silt_view_options *options, silt_change_mode *out,
                             silt_error *err) {
    static const silt_change_mode modes[] = {[SILT_CHANGES_RETRACT] = SILT_RETRACTS,
                                             [SILT_CHANGES_UPSERT] = SILT_UPSERTS,
                                             [SILT_CHANGES_INSERT_ONLY] = SILT_APPENDS};
    if ((size_t)options->mode >= SILT_COUNT(modes)) {
        return silt_fail(err, SILT_EUSAGE, "%d is not a silt_changes_mode", (int)options->mode);
    }
    *out = modes[options->mode];
    if (*out != SILT_UPSERTS || options->primary_key) return SILT_OK;
    return silt_fail(err, SILT_EUSAGE, "upserts need a primary key");
}

typedef struct {
    silt_destination base;
    silt_inbox *inbox;
} view_destination;

static silt_status write_rows(silt_destination *self, const silt_batch *rows, silt_error *err) {
    return silt_inbox_add(((view_destination *)self)->inbox, rows, err);
}

static silt_status finish(silt_destination *self, silt_error *err) {
    (void)err;
    silt_inbox_end(((view_destination *)self)->inbox, true);
    return SILT_OK;
}

static void destroy(silt_destination *self) {
    view_destination *v = (view_destination *)self;
    silt_inbox_end(v->inbox, false);
    silt_inbox_free(v->inbox);
    free(v);
}

static void release_inbox(void *inbox) {
    silt_inbox_free(inbox);
}

silt_status silt_destination_open_view(silt_session *session, const char *name,
                                       const silt_view_options *options, silt_destination **out,
                                       silt_error *err) {
    SILT_API_NEEDS(options);
    SILT_TRY(silt_api_check_version(options->version, "SILT_VIEW_OPTIONS_INIT", err));
    SILT_API_NEEDS(options->columns);
    silt_change_mode mode = SILT_RETRACTS;
    const silt_type *row = NULL;
    SILT_LOCAL(silt_strings) key = {0};
    SILT_TRY(read_mode(options, &mode, err));
    SILT_TRY(read_definition(options, &row, &key, err));
    SILT_AUTO(silt_inbox) inbox =
        silt_inbox_new(mode, options->buffer_bytes ? options->buffer_bytes : DEFAULT_BUFFER_BYTES);
    SILT_TRY(silt_session_add_view(session, name, row, &key, &silt_inbox_connector, inbox,
                                   release_inbox, err));
    view_destination *v = SILT_NEW(view_destination);
    v->base = (silt_destination){
        write_rows, NULL, finish,
        destroy,    row,  mode == SILT_APPENDS ? "the view is insert-only" : NULL,
        false};
    v->inbox = silt_inbox_ref(SILT_TAKE(inbox)); /* the first reference is the session's */
    *out = &v->base;
    return SILT_OK;
}
