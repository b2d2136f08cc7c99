"""The secrets that a command draws, made repeatable. Every test must pass whatever MDCOURSE_SEED is."""

import os
import random
import secrets


def seed_secrets(monkeypatch, name):
    rng = random.Random(f"{os.environ.get('MDCOURSE_SEED', 0)} {name}")
    monkeypatch.setattr(secrets, "token_bytes", lambda size=None: rng.randbytes(size or 32))
    monkeypatch.setattr(secrets, "randbits", rng.getrandbits)
    monkeypatch.setattr(secrets, "choice", rng.choice)
