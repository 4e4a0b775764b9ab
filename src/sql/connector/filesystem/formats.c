#include "sql/connector/filesystem/formats.h"

#include "base/utf8.h"
#include "format/text/window.h"

static silt_status read_stated(silt_settings *settings, const char *key, silt_stated *out,
                               silt_error *err) {
    bool value = false;
    SILT_TRY(silt_setting_bool(settings, key, &value, err));
    if (silt_options_get(&settings->endpoint->options, key)) {
        *out = value ? SILT_STATED_TRUE : SILT_STATED_FALSE;
    }
    return SILT_OK;
}

/* One character, which may be one of Java's escapes. */
static silt_status read_delimiter(silt_settings *settings, char out[static 5], silt_error *err) {
    const char *key = "csv.field-delimiter", *text = silt_setting(settings, key);
    if (!text) return SILT_OK;
    SILT_LOCAL(silt_buf) character = {0};
    size_t size = strlen(text);
    bool is_escape = text[0] == '\\';
    if (strcmp(text, "\\t") == 0 || strcmp(text, "\\\\") == 0) {
        silt_buf_add_char(&character, text[1] == 't' ? '\t' : '\\');
    } else if (is_escape && size == 6 && text[1] == 'u' &&
               strspn(text + 2, "0123456789abcdefABCDEF") == 4) {
        silt_utf8_add(&character, (uint32_t)strtoul(text + 2, NULL, 16));
    } else if (is_escape && size > 1 && size <= 4 && strspn(text + 1, "01234567") == size - 1) {
        silt_utf8_add(&character, (uint32_t)strtoul(text + 1, NULL, 8));
    } else {
        silt_buf_add_text(&character, text);
    }
    silt_slice one = silt_buf_slice(&character);
    if (!silt_utf8_is_valid(one) || silt_utf8_length(one) != 1 || !one.data[0] ||
        silt_is_line_end(one.data[0])) {
        return silt_setting_refuse(settings, key, "one character, such as ; or \\t", err);
    }
    memcpy(out, silt_buf_text(&character), one.size + 1);
    return SILT_OK;
}

static silt_status read_character(silt_settings *settings, const char *key,
                                  const silt_csv_style *csv, char *out, silt_error *err) {
    const char *text = silt_setting(settings, key);
    if (text) *out = text[0];
    if (text && (strlen(text) != 1 || (uint8_t)*out <= ' ' || (uint8_t)*out >= 0x7f)) {
        return silt_setting_refuse(settings, key, "one visible ASCII character", err);
    }
    if (*out != (csv->delimiter[0] ? csv->delimiter[0] : ',')) return SILT_OK;
    return silt_fail(err, SILT_EINVALID, "'%s' must differ from 'csv.field-delimiter'", key);
}

static silt_status read_quoting(silt_settings *settings, silt_csv_style *csv, silt_error *err) {
    bool has_no_quotes = false;
    SILT_TRY(silt_setting_bool(settings, "csv.disable-quote-character", &has_no_quotes, err));
    csv->quote = has_no_quotes ? 0 : '"';
    SILT_TRY(read_character(settings, "csv.quote-character", csv, &csv->quote, err));
    if (has_no_quotes && csv->quote) {
        return silt_setting_refuse(settings, "csv.quote-character",
                                   "left out, since 'csv.disable-quote-character' is true", err);
    }
    SILT_TRY(read_character(settings, "csv.escape-character", csv, &csv->escape, err));
    if (csv->escape == csv->quote) csv->escape = 0; /* quotes are doubled in any case */
    return SILT_OK;
}

static silt_status read_csv(silt_settings *settings, silt_record_format *format, silt_error *err) {
    silt_csv_style *csv = &format->csv;
    SILT_TRY(read_delimiter(settings, csv->delimiter, err));
    SILT_TRY(read_quoting(settings, csv, err));
    SILT_TRY(silt_setting_bool(settings, "csv.ignore-parse-errors", &format->ignores_errors, err));
    SILT_TRY(read_stated(settings, "csv.include-header", &csv->has_header, err));
    SILT_TRY(read_stated(settings, "csv.trim-spaces", &csv->trims, err));
    SILT_TRY(silt_setting_bool(settings, "csv.allow-comments", &csv->allows_comments, err));
    const char *null = csv->null_literal = silt_setting(settings, "csv.null-literal");
    if (null && (strpbrk(null, "\r\n") || strstr(null, csv->delimiter[0] ? csv->delimiter : ",") ||
                 (csv->quote && null[0] == csv->quote))) {
        return silt_setting_refuse(settings, "csv.null-literal",
                                   "a text that needs no quotes around it", err);
    }
    const char *element = silt_setting(settings, "csv.array-element-delimiter");
    csv->element_delimiter = element ? element : ";";
    if (element && !*element) {
        return silt_setting_refuse(settings, "csv.array-element-delimiter", "some text", err);
    }
    return silt_setting_bool(settings, "csv.write-bigdecimal-in-scientific-notation",
                             &format->writes_exponents, err);
}

static silt_status read_json(silt_settings *settings, silt_record_format *format, silt_error *err) {
    silt_json_style *json = &format->json;
    SILT_TRY(silt_setting_bool(settings, "json.ignore-parse-errors", &format->ignores_errors, err));
    SILT_TRY(
        silt_setting_bool(settings, "json.fail-on-missing-field", &json->fails_on_missing, err));
    if (format->ignores_errors && json->fails_on_missing) {
        return silt_setting_refuse(settings, "json.fail-on-missing-field",
                                   "false, since 'json.ignore-parse-errors' is true", err);
    }
    int is_iso = 0, null_key = 0;
    SILT_TRY(silt_setting_choice(settings, "json.timestamp-format.standard",
                                 (const char *[]){"SQL", "ISO-8601", NULL}, &is_iso, err));
    SILT_TRY(silt_setting_choice(settings, "json.map-null-key.mode",
                                 (const char *[]){"FAIL", "DROP", "LITERAL", NULL}, &null_key,
                                 err));
    json->writes_iso_times = is_iso;
    json->null_key = (silt_null_key)null_key;
    const char *literal = silt_setting(settings, "json.map-null-key.literal");
    json->null_key_literal = literal ? literal : "null";
    bool is_plain = true;
    SILT_TRY(silt_setting_bool(settings, "json.encode.decimal-as-plain-number", &is_plain, err));
    format->writes_exponents = !is_plain;
    silt_settings_pass_over(settings, (const char *[]){"json.decode.json-parser.enabled", NULL});
    return silt_setting_bool(settings, "json.encode.ignore-null-fields", &json->omits_nulls, err);
}

static silt_status read_raw(silt_settings *settings, silt_error *err) {
    int choice = 0;
    SILT_TRY(silt_setting_choice(settings, "raw.endianness", /* which text does not have */
                                 (const char *[]){"big-endian", "little-endian", NULL}, &choice,
                                 err));
    return silt_setting_choice(settings, "raw.charset", (const char *[]){"UTF-8", NULL}, &choice,
                               err);
}

static silt_status read_parquet(silt_settings *settings, silt_record_format *format,
                                silt_error *err) {
    int codec = SILT_SNAPPY;
    SILT_TRY(silt_setting_choice(
        settings, "parquet.compression",
        (const char *[]){"UNCOMPRESSED", "ZSTD", "SNAPPY", "LZ4", "GZIP", NULL}, &codec, err));
    format->encoding = (silt_encoding){SILT_PARQUET, (silt_codec)codec, .zstd_level = 1};
    SILT_TRY(silt_setting_int(settings, "parquet.block.size", 1, INT32_MAX,
                              &format->encoding.block_bytes, err));
    silt_settings_pass_over(
        settings,
        (const char *[]){"parquet.batch-size", "parquet.page.size", "parquet.dictionary.page.size",
                         "parquet.enable.dictionary", "parquet.writer.max-padding",
                         "parquet.writer.version", "parquet.validation",
                         "parquet.write.int64.timestamp", "parquet.timestamp.time.unit", NULL});
    return silt_setting_bool(settings, "parquet.utc-timezone", &format->is_int96_utc, err);
}

static silt_status read_orc(silt_settings *settings, silt_record_format *format, silt_error *err) {
    int codec = SILT_GZIP;
    SILT_TRY(silt_setting_choice(settings, "orc.compress",
                                 (const char *[]){"NONE", "ZSTD", "SNAPPY", "LZ4", "ZLIB", NULL},
                                 &codec, err));
    format->encoding = (silt_encoding){SILT_ORC, (silt_codec)codec, .zstd_level = 1};
    silt_settings_pass_over(
        settings, (const char *[]){"orc.compress.size", "orc.row.index.stride", "orc.create.index",
                                   "orc.bloom.filter.columns", "orc.bloom.filter.fpp", NULL});
    return silt_setting_int(settings, "orc.stripe.size", 1, INT32_MAX,
                            &format->encoding.block_bytes, err);
}

silt_status silt_read_format_options(silt_settings *settings, silt_record_format *format,
                                     silt_error *err) {
    int kind = -1;
    SILT_TRY(silt_setting_choice(settings, "format",
                                 (const char *[]){"csv", "json", "raw", "parquet", "orc", NULL},
                                 &kind, err));
    format->kind = (silt_record_kind)kind;
    switch (kind) {
    case SILT_RECORDS_CSV: return read_csv(settings, format, err);
    case SILT_RECORDS_JSON: return read_json(settings, format, err);
    case SILT_RECORDS_RAW: return read_raw(settings, err);
    case SILT_RECORDS_PARQUET: return read_parquet(settings, format, err);
    case SILT_RECORDS_ORC: return read_orc(settings, format, err);
    default:
        return silt_fail_cure(err, SILT_EINVALID, "add 'format' = 'csv', 'json' or 'parquet'",
                              "the option 'format' is missing");
    }
}
