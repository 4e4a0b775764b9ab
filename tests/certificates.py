"""Certificates for the servers that tests start."""

import datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa


def certify(folder, name, issuer=None, host=None, days=30):
    """Writes NAME.pem and NAME.key. Without an issuer, it is an authority."""
    key = rsa.generate_private_key(65537, 2048)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    signer, signing_key = issuer or (subject, key)
    now = datetime.datetime.now(datetime.UTC)
    builder = x509.CertificateBuilder(
        signer,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - datetime.timedelta(days=30),
        now + datetime.timedelta(days=days),
    ).add_extension(x509.BasicConstraints(ca=not issuer, path_length=None), critical=True)
    if host:
        builder = builder.add_extension(x509.SubjectAlternativeName([host]), critical=False)
    pem = serialization.Encoding.PEM
    (folder / f"{name}.pem").write_bytes(
        builder.sign(signing_key, hashes.SHA256()).public_bytes(pem)
    )
    (folder / f"{name}.key").write_bytes(
        key.private_bytes(
            pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
    )
    return subject, key
