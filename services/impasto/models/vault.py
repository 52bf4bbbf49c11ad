"""Encrypting API keys. The secret is a file beside the stores, so neither they nor their backups open a key."""

import hashlib
import os
import secrets
import tempfile
from pathlib import Path

_NONCE_BYTES = 12


class Vault:
    """A key is sealed together with its base URL, and opens for no other. Call it in a thread."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def seal(self, key: str, base_url: str) -> bytes:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + AESGCM(self._secret() or self._make_secret()).encrypt(nonce, key.encode(), base_url.encode())

    def open(self, sealed: bytes, base_url: str) -> str | None:
        """None if it was sealed under another secret, as after a restore on another machine."""
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        if (secret := self._secret()) is None:
            return None
        try:
            return AESGCM(secret).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], base_url.encode()).decode()
        except InvalidTag:
            return None

    def mark(self) -> str | None:
        """Equal on nodes that have the same secret, and too short to help in guessing it."""
        secret = self._secret()
        return None if secret is None else hashlib.sha256(secret).hexdigest()[:4]

    def _secret(self) -> bytes | None:
        text = os.environ.get("IMPASTO_SECRET_KEY", "").strip() or (
            self._file.read_text("utf-8-sig") if self._file.exists() else ""
        )
        return _derived(text) if text.strip() else None

    def _make_secret(self) -> bytes:
        """It is on disk before anything is sealed under it, and readable by this user alone."""
        text = secrets.token_hex(32)
        descriptor, temporary = tempfile.mkstemp(dir=self._file.parent, prefix=".new-")
        with os.fdopen(descriptor, "w") as file:
            file.write(text + "\n")
            file.flush()
            os.fsync(descriptor)
        try:
            os.link(temporary, self._file)  # Unlike a rename, it leaves one that another worker has just made.
        except OSError:
            if (secret := self._secret()) is not None:
                return secret
            Path(temporary).replace(self._file)
        finally:
            Path(temporary).unlink(missing_ok=True)
        return _derived(text)


def _derived(text: str) -> bytes:
    return hashlib.sha256(text.strip().encode()).digest()
