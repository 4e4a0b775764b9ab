/* From Hadoop's files and an hdfs: URI to the name nodes' web addresses. Nothing here connects. */
#include <unistd.h>

#include "check.h"
#include "store/hdfs/locate.h"
#include "store/hdfs/refusal.h"
#include "store/hdfs/site.h"
#include "store/store.h"

#define PROPERTY(name, value) "<property><name>" name "</name><value>" value "</value></property>"
#define XI "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>"

static const char *directory;

static void save_bytes(const char *name, silt_slice bytes) {
    SILT_AUTO(silt_store) store = NULL;
    CHECK(silt_store_open(directory, NULL, &store, &err));
    CHECK(silt_store_put(store, name, bytes, SILT_PUT_HINT, &err));
}

static void save(const char *name, const char *text) {
    save_bytes(name, silt_slice_of(text));
}

static int start(void **state) {
    (void)state;
    directory = scratch_directory();
    unsetenv("HADOOP_HOME");
    return setenv("HADOOP_CONF_DIR", directory, 1);
}

/* "KEY=VALUE KEY=VALUE" */
static silt_options options_of(const char *text) {
    silt_options options = {0};
    SILT_LOCAL(silt_strings) pairs = {0};
    silt_strings_split(&pairs, text, ' ');
    SILT_EACH(pair, &pairs) {
        char *value = *pair;
        const char *key = strsep(&value, "=");
        silt_options_set(&options, key, value);
    }
    return options;
}

static silt_status load(const char *options_text, silt_options *out) {
    SILT_LOCAL(silt_options) options = options_of(options_text);
    silt_options_clear(out);
    return silt_hadoop_settings(&options, out, &err);
}

static void expect_settings(const char *options, const char *expected) {
    SILT_LOCAL(silt_options) settings = {0};
    SILT_LOCAL(silt_buf) text = {0};
    CHECK(load(options, &settings));
    SILT_EACH(each, &settings) {
        silt_buf_printf(&text, "%s%s=%s", text.size ? " " : "", each->key, each->value);
    }
    assert_string_equal(silt_buf_text(&text), expected);
}

TEST(files_as_people_save_them) {
    save("core-site.xml",
         "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<?xml-stylesheet href='configuration.xsl'?>\r\n"
         "<!DOCTYPE configuration [<!ENTITY more SYSTEM 'parts/entity.xml'>]>\r\n" XI
         "<!-- <property name='commented' value='out'/> -->\r\n"
         "<property>\r\n <value>\r\n hdfs://${${which}.host}:${env.SILT_NO_PORT:-9000} </value>\r\n"
         " <name> fs.default.name </name><description>The <b>name</b></description></property>"
         "<property name='which' value='first' final='true'/>&more;"
         "<xi:include href='parts/included.xml'>"
         "<xi:fallback><property name='unneeded' value='1'/></xi:fallback></xi:include>"
         "<xi:include href='absent.xml'>"
         "<xi:fallback><property name='needed' value='${none}'/></xi:fallback></xi:include>"
         "</configuration>");
    save("parts/entity.xml", PROPERTY("entity", "<![CDATA[a&b]]>&amp;c"));
    save("parts/included.xml", XI "<xi:include href='deeper.xml'/></configuration>");
    save("parts/deeper.xml", "<?xml version='1.0' encoding='GBK'?><!-- \xD6\xD0\xCE\xC4 -->"
                             "<configuration>" PROPERTY("first.host", "one") "</configuration>");
    SILT_LOCAL(silt_buf) wide = {0};
    silt_buf_add_text(&wide, "\xFF\xFE");
    const char *text = "<configuration><property name='which' value='second'/>"
                       "<property name='entity' value=''/><property name='loop' value='${loop}'/>"
                       "</configuration>";
    for (const char *c = text; *c; c++) silt_buf_add(&wide, (char[]){*c, 0}, 2);
    save_bytes("hdfs-site.xml", silt_buf_slice(&wide));
    expect_settings("", "fs.defaultFS=hdfs://one:9000 which=first entity=a&b&c first.host=one "
                        "needed=${none} loop=${loop}");
}

TEST(later_places_override_earlier_ones) {
    save("home/etc/hadoop/core-site.xml",
         "<configuration>" PROPERTY("a", "home") PROPERTY("b", "home") "</configuration>");
    save("hdfs-site.xml",
         "<configuration>" PROPERTY("b", "env") PROPERTY("c", "env") "</configuration>");
    save("own/core-site.xml", "<configuration>" PROPERTY("c", "own") "</configuration>");
    assert_int_equal(chdir(directory), 0);
    setenv("HADOOP_HOME", "home", 1);
    expect_settings("hadoop-conf-dir=own", "a=home b=env c=own");
    expect_settings("hadoop-conf-dir=own hadoop-conf-loader=ENV", "a=home b=env c=env");
    expect_settings("hadoop-conf-dir=own hadoop-conf-loader=option hadoop.c=${d} hadoop.d=x "
                    "dfs.block.size=1m",
                    "c=x d=x dfs.blocksize=1m");
}

TEST(bad_files_are_named) {
    SILT_LOCAL(silt_options) settings = {0};
    CHECK_FAILS(load("hadoop-conf-dir=/absent", &settings), SILT_EINVALID, "has no core-site.xml");
    CHECK_FAILS(load("hadoop-conf-loader=any", &settings), SILT_EINVALID, "'any'");
    save("core-site.xml", "<configuration>\n<property></configuration>");
    CHECK_FAILS(load("", &settings), SILT_EINVALID, "core-site.xml, line 2: mismatched tag");
    save("core-site.xml", XI "<xi:include href='absent.xml'/></configuration>");
    CHECK_FAILS(load("", &settings), SILT_EINVALID, "absent.xml, which is not there");
    save("core-site.xml", XI "<xi:include href='core-site.xml'/></configuration>");
    CHECK_FAILS(load("", &settings), SILT_EINVALID, "includes itself");
}

#define RPC " dfs.namenode.rpc-address"
#define HTTP " dfs.namenode.http-address"
#define PAIR                                                                                       \
    "fs.defaultFS=hdfs://ns/ dfs.nameservices=ns,solo dfs.ha.namenodes.ns=a,b" RPC                 \
    ".ns.a=A:8020" RPC ".ns.b=b:8020" HTTP ".ns.a=web-a:1" HTTP ".ns.b=0.0.0.0:2" RPC              \
    ".solo=c:9000"

TEST(name_nodes_are_found) {
    /* The URI's authority, the option, the settings, and the URLs or a part of the error. */
    static const char *const cases[][4] = {
        {"nn:8020", NULL, "", "http://nn:9870"},
        {"[::1]", NULL, "dfs.http.policy=https_only", "https://[::1]:9871"},
        {"nn:9000", NULL, HTTP "=0.0.0.0:50070", "http://nn:50070"},
        {"nn:9000", NULL, "fs.defaultFS=hdfs://NN:9000" HTTP "=web:7", "http://web:7"},
        {"other:9000", NULL, "fs.defaultFS=hdfs://nn:9000" HTTP "=nn:7", "http://other:9870"},
        {"", NULL, "fs.defaultFS=nn:9000 dfs.http.policy=HTTP_AND_HTTPS", "http://nn:9870"},
        {"", NULL, PAIR, "http://web-a:1 http://b:2"},
        {"ns", NULL, PAIR " dfs.http.policy=HTTPS_ONLY", "https://A:9871 https://b:9871"},
        {"a", NULL, PAIR, "http://web-a:1 http://b:2"},
        {"a:9000", NULL, PAIR, "http://a:9870"},
        {"solo", NULL, PAIR HTTP "=0.0.0.0:3", "http://c:3"},
        {"c:9000", NULL, PAIR HTTP ".solo=c:4", "http://c:4"},
        {"ns", "x, y:14000/webhdfs/v1/", PAIR, "http://x:9870 http://y:14000"},
        {"", "HTTPS://knox/gateway/default", "", "https://knox:443/gateway/default"},
        {"", NULL, "", "fs.defaultFS is not set"},
        {"", NULL, "fs.defaultFS=viewfs://all", "fs.defaultFS is viewfs://all"},
        {"ns", NULL, "dfs.ha.namenodes.ns=a", "dfs.namenode.rpc-address.ns.a is missing"},
        {"nn", NULL, HTTP "=${host}:1", "http-address is '${host}:1'"},
        {"nn:port", NULL, "", "no valid host and port"},
        {"nn", "http://ann:secret@x", "", "'webhdfs.address' is not an address"},
    };
    for (size_t i = 0; i < SILT_COUNT(cases); i++) {
        SILT_LOCAL(silt_options) settings = options_of(cases[i][2]);
        SILT_LOCAL(silt_strings) urls = {0};
        SILT_LOCAL(silt_buf) joined = {0};
        silt_status status = silt_hdfs_locate(cases[i][0], cases[i][1], &settings, &urls, &err);
        if (status != SILT_OK) {
            CHECK_FAILS(status, SILT_EINVALID, cases[i][3]);
            continue;
        }
        CHECK(status);
        SILT_EACH(url, &urls) *strstr(*url, SILT_WEBHDFS_PREFIX) = '\0';
        silt_strings_join(&urls, " ", &joined);
        assert_string_equal(silt_buf_text(&joined), cases[i][3]);
    }
}

static silt_status refuse(const char *exception, const char *message, bool moves_data) {
    SILT_LOCAL(silt_http_response) response = {.status = 403};
    silt_buf_printf(&response.body,
                    "{\"RemoteException\":{\"exception\":\"%s\",\"message\":\"%s\"}}", exception,
                    message);
    silt_webhdfs_refusal(&response, silt_slice_of("nn:1"), moves_data, &err);
    return err.status;
}

TEST(what_passes_is_told_from_what_lasts) {
    CHECK_FAILS(refuse("RetriableException", "NameNode still not started", false),
                SILT_EUNAVAILABLE, "");
    CHECK_FAILS(
        refuse("SecurityException", "Failed: org.apache.hadoop.ipc.StandbyException", false),
        SILT_EUNAVAILABLE, "");
    CHECK_FAILS(refuse("AccessControlException", "inode=/a.StandbyException", true), SILT_EIO, "");
    CHECK_FAILS(refuse("IOException", "All datanodes are bad", true), SILT_EUNAVAILABLE, "");
    CHECK_FAILS(refuse("IOException", "Requested replication factor of 600", true), SILT_EIO, "");
    CHECK_FAILS(refuse("IOException", "bad URL /a?delegation=SECRET", false), SILT_EIO, "bad URL");
    assert_null(strstr(err.message, "SECRET"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(files_as_people_save_them, start),
        cmocka_unit_test_setup(later_places_override_earlier_ones, start),
        cmocka_unit_test_setup(bad_files_are_named, start),
        cmocka_unit_test(name_nodes_are_found),
        cmocka_unit_test(what_passes_is_told_from_what_lasts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
