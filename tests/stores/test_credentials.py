"""Being let in to stores of one's own."""

import base64
import json
import os
from binascii import crc_hqx
from urllib.parse import quote

import nkeys
import pytest
import trustme

from impasto.canvas.refusal import Refusal
from impasto.eventlog.connection import NatsError, connect
from impasto.eventlog.log import EventLog
from impasto.projections import database
from tests.support.cluster import NatsCluster
from tests.support.server import run_async

SECRET = "s3cret,/@:%x"


def opens(url):
    async def run():
        await (log := await EventLog.open(url)).close()
        return bool(log.identity)

    return run_async(run())


def refusal(url):
    with pytest.raises((Refusal, NatsError)) as refused:
        run_async(connect(url))
    assert "s3cret" not in repr(refused.value)
    return str(refused.value)


@pytest.mark.parametrize(
    ("user", "authorization"), [("me:", {"user": "me", "password": SECRET}), ("", {"token": SECRET})]
)
def test_a_password_or_a_token_among_several_urls(tmp_path, user, authorization):
    nats = NatsCluster(tmp_path, 1)
    nats.configs[0]["authorization"] = authorization
    with nats:
        up, down = (f"127.0.0.1:{ports[0]}" for ports in (nats.ports, nats.route_ports))
        assert opens(f"nats://{user}{quote(SECRET, safe=',')}@{down}, {up},")
        assert "refused the credentials" in refusal(f"nats://{user}s3cret@{up}")
        for unreadable in (f"nats://{user}s3cret/@{up}", f"http://s3cret@{up}", " "):
            assert "cannot be read" in refusal(unreadable)


def test_a_postgresql_url_that_cannot_be_read_is_not_repeated():
    for url in ("postgresql://me:s3cret%@127.0.0.1/db", "postgresql://127.0.0.1:s3cret/@127.0.0.1/db"):
        with pytest.raises(Refusal, match="cannot be read") as refused:
            run_async(database.connect(url))
        assert "s3cret" not in str(refused.value)


def key_pair(prefix):
    raw = bytes([nkeys.PREFIX_BYTE_SEED | prefix >> 5, (prefix & 31) << 3]) + os.urandom(32)
    return nkeys.from_seed(bytearray(base64.b32encode(raw + crc_hqx(raw, 0).to_bytes(2, "little")).rstrip(b"=")))


def jwt(issuer, subject, sort, **claims):
    def packed(content):
        return base64.urlsafe_b64encode(content).rstrip(b"=")

    names = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode(), "name": sort, "iat": 1}
    parts = {"typ": "JWT", "alg": "ed25519-nkey"}, names | {"nats": {"type": sort, "version": 2, **claims}}
    signed = b".".join(packed(json.dumps(part).encode()) for part in parts)
    return (signed + b"." + packed(issuer.sign(signed))).decode()


@pytest.mark.parametrize("with_jwt", [True, False])
def test_a_credentials_file_as_windows_saves_it(tmp_path, monkeypatch, with_jwt):
    prefixes = nkeys.PREFIX_BYTE_OPERATOR, nkeys.PREFIX_BYTE_ACCOUNT, nkeys.PREFIX_BYTE_ACCOUNT, nkeys.PREFIX_BYTE_USER
    operator, system, account, user = map(key_pair, prefixes)
    nats, lines = NatsCluster(tmp_path, 1), ["-----BEGIN USER NKEY SEED-----", user.seed.decode(), ""]
    nats.configs[0]["authorization"] = {"users": [{"nkey": user.public_key.decode()}]}
    if with_jwt:
        free = dict.fromkeys(("subs", "data", "payload"), -1)
        limits = free | dict.fromkeys(("conn", "disk_storage", "mem_storage", "streams", "consumer"), -1)
        accounts = {system: jwt(operator, system, "account"), account: jwt(operator, account, "account", limits=limits)}
        nats.configs[0] |= {
            "authorization": None,
            "operator": jwt(operator, operator, "operator"),
            "system_account": system.public_key.decode(),
            "resolver": "MEMORY",
            "resolver_preload": {pair.public_key.decode(): claims for pair, claims in accounts.items()},
        }
        lines = ["-----BEGIN NATS USER JWT-----", jwt(account, user, "user", **free), "", *lines]
    url, file = f"127.0.0.1:{nats.ports[0]}", tmp_path / "user.creds"
    with nats:
        assert "refused the credentials" in refusal(url)
        monkeypatch.setenv("IMPASTO_NATS_CREDS", str(file))
        assert "No such file" in refusal(url)
        file.write_text("s3cret")
        assert "no user's nkey seed" in refusal(url)
        file.write_text("\r\n".join(lines), "utf-8-sig")
        assert opens(url)


def certificate(folder, name):
    """From an authority of its own. Gives the files of that authority, the certificate and its key."""
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    files = [str(folder / f"{name}-{part}.pem") for part in ("authority", "certificate", "key")]
    for blob, file in zip((authority.cert_pem, issued.cert_chain_pems[0], issued.private_key_pem), files, strict=True):
        blob.write_to_path(file)
    return files


def test_tls_with_a_certificate_on_both_sides(tmp_path, monkeypatch):
    server, client = certificate(tmp_path, "server"), certificate(tmp_path, "client")
    tls = {"cert_file": server[1], "key_file": server[2], "ca_file": client[0], "verify": True}
    with NatsCluster(tmp_path / "tls", 1, config={"tls": tls}) as nats, NatsCluster(tmp_path / "plain", 1) as plain:
        assert "certificate verify failed" in refusal(nats.url)
        monkeypatch.setenv("IMPASTO_NATS_CA", server[0])
        assert "TLS with NATS failed" in refusal(plain.url)
        assert refusal(nats.url)
        monkeypatch.setenv("IMPASTO_NATS_CERT", client[1])
        assert "IMPASTO_NATS_KEY" in refusal(nats.url)
        monkeypatch.setenv("IMPASTO_NATS_KEY", client[2])
        assert opens(nats.url)
