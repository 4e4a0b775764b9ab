/* Reads the server's own spelling of a table, as SHOW CREATE TABLE gives it. */
#include "base/utf8.h"
#include "source/mysql/schema/ddl.h"
#include "source/mysql/schema/definition.h"

void silt_ddl_description_clear(silt_ddl_description *description) {
    silt_mysql_table_free(description->table);
    free(description->cascades.items);
    *description = (silt_ddl_description){0};
}

/* The server lists the primary key first, so the first index that can be the key is the best. */
static void consider_key(silt_ddl_lexer *lexer, const char *name, silt_ddl_description *out) {
    silt_mysql_table *table = out->table;
    if (table->key.count || !name) return;
    while (!silt_ddl_at_item_end(lexer) && !silt_ddl_is(lexer, "(")) silt_ddl_advance(lexer);
    if (!silt_ddl_accept(lexer, "(")) return;
    bool is_usable = true;
    out->key_has_prefix = false;
    out->descending_key = 0;
    do {
        const char *part = silt_ddl_take_name(lexer);
        ssize_t column = part ? silt_mysql_table_find(table, part) : -1;
        is_usable &= column >= 0 && !table->columns.items[column].nullable;
        SILT_PUSH(&table->key, (size_t)column);
        out->key_has_prefix |= silt_ddl_is(lexer, "(");
        if (silt_ddl_is(lexer, "(")) silt_ddl_skip(lexer);
        if (silt_ddl_is(lexer, "DESC")) out->descending_key |= 1ULL << (table->key.count - 1) % 64;
        silt_ddl_skip_item(lexer);
    } while (silt_ddl_accept(lexer, ","));
    silt_ddl_accept(lexer, ")");
    if (is_usable) {
        table->key_name = name;
    } else {
        table->key.count = 0;
    }
}

static void parse_foreign_key(silt_ddl_lexer *lexer, const char *name, silt_ddl_description *out) {
    while (!silt_ddl_at_item_end(lexer) && !silt_ddl_accept(lexer, "REFERENCES"))
        silt_ddl_skip(lexer);
    silt_ddl_cascade cascade = {
        name ? name : "", {.table = silt_ddl_take_name(lexer)}, "", false, false};
    if (silt_ddl_accept(lexer, "."))
        cascade.parent = (silt_ddl_name){cascade.parent.table, silt_ddl_take_name(lexer)};
    SILT_LOCAL(silt_buf) columns = {0};
    for (bool more = silt_ddl_accept(lexer, "("); more; more = silt_ddl_accept(lexer, ",")) {
        const char *column = silt_ddl_take_name(lexer);
        silt_buf_printf(&columns, "%s%s", columns.size ? "," : "", column ? column : "");
    }
    if (columns.size) silt_ddl_accept(lexer, ")");
    cascade.columns = silt_mysql_table_keep(out->table, silt_buf_text(&columns));
    while (!silt_ddl_at_item_end(lexer)) {
        if (silt_ddl_accept_both(lexer, "ON", "DELETE")) {
            cascade.on_delete = silt_ddl_is(lexer, "CASCADE SET");
        } else if (silt_ddl_accept_both(lexer, "ON", "UPDATE")) {
            cascade.on_update = silt_ddl_is(lexer, "CASCADE SET");
        }
        silt_ddl_skip(lexer);
    }
    if (cascade.parent.table && (cascade.on_delete || cascade.on_update))
        SILT_PUSH(&out->cascades, cascade);
}

void silt_ddl_added_cascades(const silt_ddl_statement *statement, silt_ddl_description *out) {
    out->table = silt_mysql_table_new();
    const char *name = NULL;
    for (silt_ddl_lexer lexer = statement->rest; lexer.token != SILT_DDL_END;) {
        if (silt_ddl_is(&lexer, "CONSTRAINT")) {
            name = silt_ddl_take_constraint_name(&lexer);
        } else if (silt_ddl_is(&lexer, "REFERENCES")) {
            parse_foreign_key(&lexer, name ? name : "unnamed", out);
        } else {
            if (silt_ddl_is(&lexer, ",")) name = NULL;
            if (silt_ddl_accept_both(&lexer, "FOREIGN", "KEY")) {
                while (!silt_ddl_at_item_end(&lexer) && !silt_ddl_is(&lexer, "REFERENCES"))
                    silt_ddl_skip(&lexer);
            } else {
                silt_ddl_advance(&lexer);
            }
        }
    }
}

static bool is_hashed(silt_ddl_lexer lexer) {
    while (!silt_ddl_at_item_end(&lexer)) {
        if (silt_ddl_accept_both(&lexer, "USING", "HASH")) return true;
        silt_ddl_skip(&lexer);
    }
    return false;
}

static void parse_constraint(silt_ddl_lexer *lexer, silt_ddl_description *out) {
    const char *name = silt_ddl_take_constraint_name(lexer);
    if (silt_ddl_accept_both(lexer, "PRIMARY", "KEY")) {
        consider_key(lexer, "PRIMARY", out);
    } else if (silt_ddl_accept_both(lexer, "UNIQUE", "KEY")) {
        /* Such an index has no order to read chunks in. */
        bool hashes = lexer->sql_mode & SILT_MODE_MARIADB && is_hashed(*lexer);
        out->table->hidden_hashes += hashes;
        if (!hashes) consider_key(lexer, silt_ddl_take_name(lexer), out);
    } else if (silt_ddl_accept(lexer, "FOREIGN")) {
        parse_foreign_key(lexer, name, out);
    }
    silt_ddl_skip_item(lexer);
}

static silt_status parse_column(silt_ddl_lexer *lexer, silt_mysql_table *table, silt_error *err) {
    silt_ddl_column parsed;
    if (!silt_ddl_parse_column(lexer, &parsed)) {
        if (silt_ddl_is(lexer, "YEAR")) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED,
                                  "change it to YEAR, or leave the table out",
                                  "Silt cannot read the YEAR(2) column '%s'", parsed.column.name);
        }
        return silt_fail(err, SILT_EUNSUPPORTED, "Silt cannot read the %.*s column '%s'",
                         SILT_SLICE_ARGS(lexer->text),
                         parsed.column.name ? parsed.column.name : "");
    }
    SILT_PUSH(&table->columns, parsed.column);
    return SILT_OK;
}

static silt_status parse_options(silt_ddl_lexer *lexer, silt_ddl_description *out,
                                 silt_error *err) {
    for (; lexer->token != SILT_DDL_END; silt_ddl_skip(lexer)) {
        if (silt_ddl_accept_both(lexer, "SEQUENCE", "="))
            return silt_fail(err, SILT_EUNSUPPORTED, "it is a sequence");
        if (silt_ddl_accept_both(lexer, "SYSTEM", "VERSIONING")) {
            return silt_fail_cure(err, SILT_EUNSUPPORTED,
                                  "leave it out, or run ALTER TABLE ... DROP SYSTEM VERSIONING",
                                  "it has SYSTEM VERSIONING, whose history rows Silt cannot tell "
                                  "from its present ones");
        }
        if (silt_ddl_accept_both(lexer, "ENGINE", "=")) {
            out->has_snapshots = silt_ddl_is(lexer, "InnoDB");
            if (silt_ddl_is(lexer, "MEMORY")) out->table->hidden_hashes = 0;
        }
        silt_ddl_lexer ahead = *lexer;
        if (silt_ddl_accept_both(&ahead, "COMMENT", "=")) {
            const char *comment = silt_ddl_take_string(&ahead, NULL);
            if (comment && silt_utf8_is_valid(silt_slice_of(comment))) out->comment = comment;
            continue;
        }
        const char *charset = *out->table->charset ? NULL : silt_ddl_take_charset(&ahead);
        if (charset) out->table->charset = charset;
    }
    return SILT_OK;
}

silt_status silt_ddl_parse_create(silt_slice sql, uint64_t sql_mode, silt_ddl_description *out,
                                  silt_error *err) {
    silt_mysql_table *table = out->table = silt_mysql_table_new();
    silt_ddl_lexer lexer = silt_ddl_start(sql, sql_mode, &table->arena);
    while (lexer.token != SILT_DDL_END && !silt_ddl_accept(&lexer, "(")) silt_ddl_advance(&lexer);
    do {
        if (silt_ddl_at_constraint(&lexer) || silt_ddl_is(&lexer, "PERIOD VECTOR")) {
            parse_constraint(&lexer, out);
        } else {
            SILT_TRY(parse_column(&lexer, table, err));
        }
    } while (silt_ddl_accept(&lexer, ","));
    if (!silt_ddl_accept(&lexer, ")")) {
        return silt_fail(err, SILT_EUNSUPPORTED, "Silt cannot read its definition near '%.*s'",
                         SILT_SLICE_ARGS(lexer.text));
    }
    SILT_TRY(parse_options(&lexer, out, err));
    SILT_EACH(column, &table->columns) {
        if (silt_ddl_finish_column(column, table->charset)) continue;
        return silt_fail(err, SILT_EUNSUPPORTED, "Silt cannot read the column '%s'", column->name);
    }
    if (silt_mysql_table_is_storable(table)) return SILT_OK;
    return silt_fail(err, SILT_EUNSUPPORTED, "it has no columns, or a name that is not UTF-8");
}
