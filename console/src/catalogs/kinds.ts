/** The kinds of catalog that the form makes, and the options that each asks for. */

export interface Option {
  key: string;
  label: string;
  placeholder?: string;
  hint?: string;
  required?: boolean;
  pattern?: string;
  isSecret?: boolean;
}

export interface Kind {
  label: string;
  fixed: [string, string][];
  options: Option[];
}

const paimon = (label: string, warehouse: Partial<Option>, ...options: Option[]): Kind => ({
  label: `Paimon, ${label}`,
  fixed: [
    ["type", "paimon"],
    ["metastore", "filesystem"],
  ],
  options: [{ key: "warehouse", label: "Warehouse", required: true, ...warehouse }, ...options],
});

export const KINDS: [Kind, ...Kind[]] = [
  paimon("on a local disk", {
    placeholder: "/data/lake",
    hint: "A directory on the service's machine.",
  }),
  paimon(
    "on S3",
    { placeholder: "s3://bucket/path", pattern: "s3a?://.+" },
    { key: "s3.endpoint", label: "Endpoint", hint: "For Amazon S3 the region is enough." },
    { key: "s3.region", label: "Region", placeholder: "us-east-1" },
    { key: "s3.access-key", label: "Access key" },
    { key: "s3.secret-key", label: "Secret key", isSecret: true },
  ),
  paimon(
    "on OSS",
    { placeholder: "oss://bucket/path", pattern: "oss://.+" },
    { key: "fs.oss.endpoint", label: "Endpoint", required: true },
    { key: "fs.oss.accessKeyId", label: "Access key ID" },
    { key: "fs.oss.accessKeySecret", label: "Access key secret", isSecret: true },
  ),
  paimon(
    "on HDFS",
    { placeholder: "hdfs://namenode:8020/lake" },
    { key: "webhdfs.address", label: "WebHDFS address", placeholder: "namenode:9870" },
    { key: "webhdfs.user", label: "User" },
    { key: "hadoop-conf-dir", label: "Hadoop's configuration", placeholder: "/etc/hadoop/conf" },
  ),
  {
    label: "MySQL",
    fixed: [["type", "mysql"]],
    options: [
      { key: "hostname", label: "Host", required: true, placeholder: "db.example.com" },
      { key: "port", label: "Port", placeholder: "3306", pattern: "\\d+" },
      { key: "username", label: "User", required: true },
      { key: "password", label: "Password", isSecret: true },
    ],
  },
];
