/* Where requests would go. Opening a store sends none. */
#include "check.h"
#include "store/object/internal.h"
#include "store/object/object.h"

typedef struct {
    const char *location, *options, *url, *region;
} example;

static void expect(const example *given) {
    SILT_LOCAL(silt_strings) pairs = {0};
    SILT_LOCAL(silt_options) options = {0};
    SILT_AUTO(silt_store) store = NULL;
    silt_strings_split(&pairs, given->options, ' ');
    SILT_EACH(pair, &pairs) {
        char *value = *pair;
        const char *key = strsep(&value, "=");
        silt_options_set(&options, key, value);
    }
    bool is_oss = silt_starts_with(given->location, "oss:");
    CHECK((is_oss ? silt_oss_store_open : silt_s3_store_open)(given->location, &options, &store,
                                                              &err));
    const silt_bucket_client *bucket = silt_bucket_of(store);
    assert_string_equal(bucket->url, given->url);
    assert_string_equal(bucket->region ? bucket->region : "", given->region);
}

TEST(by_options) {
    static const example examples[] = {
        {"s3://b/w", "s3.region=eu-west-1", "https://b.s3.eu-west-1.amazonaws.com", "eu-west-1"},
        {"s3://b.c", "s3.region=cn-north-1", "https://s3.cn-north-1.amazonaws.com.cn/b.c",
         "cn-north-1"},
        {"s3://b", "s3.endpoint=s3.amazonaws.com", "https://b.s3.amazonaws.com", "us-east-1"},
        {"s3://b", "s3a.endpoint=s3-us-gov-west-1.amazonaws.com/",
         "https://b.s3-us-gov-west-1.amazonaws.com", "us-gov-west-1"},
        {"s3://b", "s3.endpoint=bucket.vpce-1a-2b.s3.eu-west-3.vpce.amazonaws.com",
         "https://b.bucket.vpce-1a-2b.s3.eu-west-3.vpce.amazonaws.com", "eu-west-3"},
        {"s3://b", "s3.endpoint=Store.example s3.connection.ssl.enabled=false",
         "http://b.store.example", "us-east-1"},
        {"s3://b", "s3.endpoint=store.example/s3 s3.path-style-access=true",
         "https://store.example/s3/b", "us-east-1"},
        {"s3://b", "s3.endpoint=http://minio:9000", "http://minio:9000/b", "us-east-1"},
        {"s3://b", "s3.endpoint=[::1]:9 s3.path.style.access=false", "https://[::1]:9/b",
         "us-east-1"},
        {"s3://b", "fs.s3a.bucket.b.endpoint=own s3.endpoint=all fs.s3a.bucket.c.endpoint=other",
         "https://own/b", "us-east-1"},
        {"oss://b/w", "fs.oss.endpoint=oss-cn-hangzhou.aliyuncs.com",
         "https://b.oss-cn-hangzhou.aliyuncs.com", "cn-hangzhou"},
        {"oss://b", "fs.oss.endpoint=http://oss-us-west-1-internal.aliyuncs.com",
         "http://b.oss-us-west-1-internal.aliyuncs.com", "us-west-1"},
        {"oss://b", "fs.oss.endpoint=oss-accelerate.aliyuncs.com",
         "https://b.oss-accelerate.aliyuncs.com", ""},
        {"oss://b", "fs.oss.endpoint=files.example fs.oss.region=oss-cn-beijing",
         "https://files.example", "cn-beijing"},
    };
    for (size_t i = 0; i < SILT_COUNT(examples); i++) expect(&examples[i]);
}

TEST(by_variables) {
    setenv("AWS_DEFAULT_REGION", "us-west-1", 1);
    expect(&(example){"s3://b", "", "https://b.s3.us-west-1.amazonaws.com", "us-west-1"});
    setenv("AWS_REGION", "us-west-2", 1);
    setenv("AWS_USE_FIPS_ENDPOINT", "True", 1);
    setenv("AWS_USE_DUALSTACK_ENDPOINT", "true", 1);
    expect(&(example){"s3://b", "", "https://b.s3-fips.dualstack.us-west-2.amazonaws.com",
                      "us-west-2"});
    setenv("AWS_ENDPOINT_URL", "https://all.example", 1);
    expect(&(example){"s3://b", "", "https://all.example/b", "us-west-2"});
    setenv("AWS_ENDPOINT_URL_S3", "https://s3.eu-west-1.amazonaws.com", 1);
    expect(&(example){"s3://b", "", "https://b.s3.eu-west-1.amazonaws.com", "eu-west-1"});
    expect(&(example){"s3://b", "s3.endpoint=own s3.region=auto", "https://own/b", "auto"});
}

int main(void) {
    clearenv();
    const struct CMUnitTest tests[] = {cmocka_unit_test(by_options),
                                       cmocka_unit_test(by_variables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
