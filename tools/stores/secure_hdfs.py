"""HDFS as a secured cluster runs it: behind a real Kerberos KDC, and over TLS only."""

import os
import socket
import subprocess
import time

from tools.environment import prefix
from tools.mysql_server import die_with_parent, free_port
from tools.stores.hdfs import SETTINGS, HdfsServer, site_xml

REALM = "SILT.TEST"
KRB5_CONF = """
[libdefaults]
default_realm = {realm}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
udp_preference_limit = 1
[realms]
{realm} = {{
    kdc = 127.0.0.1:{port}
    kdc_listen = 127.0.0.1:{port}
    kdc_tcp_listen = 127.0.0.1:{port}
    database_name = {directory}/principals
    key_stash_file = {directory}/stash
}}
"""


class SecureHdfsServer(HdfsServer):
    """`alice` has a keytab, and a directory /alice. `env` leads programs to the KDC."""

    host = "localhost"

    def warehouse(self, name: str, port: int | None = None) -> tuple[str, dict[str, str]]:
        location, options = super().warehouse(f"alice/{name}", port)
        return location, options | {"webhdfs.ca-file": str(self.directory / "tls.crt")}

    def run(self, program: str, *arguments: object, **env: str) -> None:
        """A program of the build environment, such as bin/kinit."""
        command = [str(prefix("build") / program), *map(str, arguments)]
        env = {**os.environ, **self.env, **env}
        subprocess.run(command, env=env, cwd=self.directory, check=True, capture_output=True)

    def _start(self) -> None:
        self._start_kdc()
        self._make_certificate()
        keytab, service = str(self.directory / "hdfs.keytab"), f"hdfs/localhost@{REALM}"
        security = {
            "hadoop.security.authentication": "kerberos",
            "hadoop.http.authentication.type": "kerberos",
            "hadoop.http.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
            "hadoop.http.authentication.kerberos.keytab": keytab,
            "dfs.web.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
            "dfs.namenode.kerberos.principal": service,
            "dfs.namenode.keytab.file": keytab,
            "dfs.datanode.kerberos.principal": service,
            "dfs.datanode.keytab.file": keytab,
            "dfs.block.access.token.enable": "true",
            "dfs.data.transfer.protection": "authentication",
            "dfs.http.policy": "HTTPS_ONLY",
            "dfs.namenode.https-address": "127.0.0.1:0",
            "dfs.datanode.https.address": "127.0.0.1:0",
            "dfs.webhdfs.rest-csrf.enabled": "true",
            "dfs.webhdfs.rest-csrf.browser-useragents-regex": ".*",
        }
        self._launch(SETTINGS | security, [f"-Djava.security.krb5.conf={self._conf}"], self.env)
        self._write_configuration("https", {"dfs.http.policy": "HTTPS_ONLY"})
        self.do("give", "/alice", "alice")

    def _start_kdc(self) -> None:
        port, self._conf = free_port(), self.directory / "krb5.conf"
        self._conf.write_text(KRB5_CONF.format(realm=REALM, port=port, directory=self.directory))
        self.keytab = self.directory / "alice.keytab"
        self.env = {
            "KRB5_CONFIG": str(self._conf),
            "KRB5_KDC_PROFILE": str(self._conf),
            "KRB5CCNAME": f"FILE:{self.directory}/no-tickets",
            "KRB5_CLIENT_KTNAME": f"FILE:{self.directory}/no-keytab",
        }
        self.run("sbin/kdb5_util", "create", "-s", "-P", "master")
        for name in ("hdfs/localhost", "HTTP/localhost", "alice"):
            keytab = self.keytab if name == "alice" else "hdfs.keytab"
            self.run("sbin/kadmin.local", "-p", "admin", "addprinc", "-randkey", name)
            self.run("sbin/kadmin.local", "-p", "admin", "ktadd", "-k", keytab, name)
        kdc = subprocess.Popen(
            [prefix("build") / "sbin" / "krb5kdc", "-n"],
            env={**os.environ, **self.env},
            stderr=subprocess.DEVNULL,
            preexec_fn=die_with_parent,
        )
        self._stack.enter_context(kdc)
        self._stack.callback(kdc.kill)
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return
            if kdc.poll() is not None:
                raise RuntimeError("the KDC has ended")
            time.sleep(0.01)

    def _make_certificate(self) -> None:
        request = "req -x509 -newkey rsa:2048 -noenc -subj /CN=localhost -keyout tls.key"
        names = "subjectAltName=DNS:localhost,IP:127.0.0.1"
        self.run("bin/openssl", *request.split(), "-out", "tls.crt", "-addext", names)
        export = "pkcs12 -export -in tls.crt -inkey tls.key -out tls.p12 -passout pass:keystore"
        self.run("bin/openssl", *export.split())
        keystore = {
            "ssl.server.keystore.location": str(self.directory / "tls.p12"),
            "ssl.server.keystore.type": "pkcs12",
            "ssl.server.keystore.password": "keystore",
        }
        (self.directory / "ssl-server.xml").write_text(site_xml(keystore))
