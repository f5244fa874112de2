"""Django's test databases: one for each worker, made once and shared by its forks."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

# The endings of the names of a worker's databases: the late server's, an early fork's, a plain run's.
LATE, EARLY, PLAIN = "late", "early", "plain"


def _connections() -> list[Any]:
    """None unless the project has set Django up."""
    if "django.db" not in sys.modules or not sys.modules["django.conf"].settings.configured:
        return []
    try:
        return list(sys.modules["django.db"].connections.all())
    except sys.modules["django.core.exceptions"].ImproperlyConfigured:
        return []


def _is_in_memory(connection: Any) -> bool:
    name = connection.creation._get_test_db_name()
    return bool(connection.vendor == "sqlite" and connection.creation.is_in_memory_db(name))


def name_after(path: str) -> None:
    """Gives the test databases names that no other process uses. Call it before they are made."""
    for connection in _connections():
        if connection.settings_dict["ENGINE"].endswith(".dummy") or _is_in_memory(connection):
            continue
        usual = os.path.basename(connection.creation._get_test_db_name())
        own = f"{usual}_{os.path.basename(path)}"
        connection.settings_dict["TEST"]["NAME"] = (
            f"{path}-{usual}" if connection.vendor == "sqlite" else own
        )


def share_with_forks() -> bool:
    """Lets each fork connect by itself. Gives whether a server holds one of the databases."""
    owner, connections = os.getpid(), _connections()
    for connection in connections:
        # A database in memory ignores this, and each fork gets a copy of it.
        connection.close()
        if getattr(connection, "pool", None):
            connection.close_pool()

        def destroy(
            *given: Any,
            own: Any = connection,
            usual: Any = connection.creation.destroy_test_db,
            **named: Any,
        ) -> None:
            if os.getpid() == owner:
                name = own.settings_dict["NAME"]
                usual(*given, **named)
                _drop_leftovers(own, str(name))

        connection.creation.destroy_test_db = destroy
    return any(connection.vendor not in ("sqlite", "unknown") for connection in connections)


def _drop_leftovers(connection: Any, name: str) -> None:
    """A run that was cut short has left its database, which is named as the late server's is."""
    if connection.vendor != "sqlite" and name.endswith(LATE):
        for ending in (EARLY, PLAIN):
            with contextlib.suppress(sys.modules["django.db"].DatabaseError):
                connection.creation._destroy_test_db(name[: -len(LATE)] + ending, verbosity=0)
